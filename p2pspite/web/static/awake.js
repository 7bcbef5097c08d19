// Keeps the screen on while there are cards to hold, in whichever way the browser allows.

let isWanted = false;
/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let lock;
/** @type {HTMLVideoElement | undefined} */
let film;

/** @param {boolean} wanted */
export function stayAwake(wanted) {
  if (isWanted === wanted) return;
  isWanted = wanted;
  renew();
}

function renew() {
  const isOn = isWanted && !document.hidden;
  if (navigator.wakeLock) {
    lock?.then((held) => held?.release());
    lock = isOn ? navigator.wakeLock.request().catch(() => undefined) : undefined;
  } else if (isOn) {
    film ??= blankFilm();
    film.play().catch(() => {});
  } else film?.pause();
}

/** Plain HTTP has no wake lock, but a browser may keep the screen on for a live video. */
function blankFilm() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 2, height: 2 });
  const video = document.body.appendChild(document.createElement("video"));
  Object.assign(video, { muted: true, playsInline: true, className: "film", ariaHidden: "true" });
  video.srcObject = canvas.captureStream();
  const paint = () => canvas.getContext("2d")?.fillRect(0, 0, 2, 2);
  paint();
  setInterval(paint, 5000);
  return video;
}

document.addEventListener("visibilitychange", renew);
