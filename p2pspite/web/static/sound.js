// A few notes and a buzz for each moment of a game. Nothing is loaded: the notes are synthesised.

/** @import { Cue } from "./page.js" */
import { preference } from "./preferences.js";

/** Notes in hertz, seconds for each, and the buzz in ms. @type {Record<Cue, [OscillatorType, number[], number, number[]]>} */
const TUNES = {
  card: ["triangle", [196], 0.04, []],
  turn: ["sine", [659, 880], 0.11, [40]],
  spite: ["sawtooth", [311, 233, 156], 0.1, [90, 50, 160]],
  malice: ["square", [147, 139, 131], 0.14, [200]],
  complete: ["triangle", [523, 659, 784], 0.08, [30, 40, 30]],
  win: ["triangle", [523, 659, 784, 1047, 784, 1047], 0.13, [60, 60, 60, 60, 240]],
};

/** A browser allows sound only after a touch or a key. @type {AudioContext | undefined} */
let audio;
let muted = preference("sound") === "off";

export const isMuted = () => muted;

export function switchSound() {
  muted = preference("sound", muted ? "on" : "off") === "off";
  sound("turn");
}

/** @param {Cue} cue */
export function sound(cue) {
  if (muted || !audio) return;
  const [type, notes, length, buzz] = TUNES[cue];
  if (buzz.length) navigator.vibrate?.(buzz);
  for (const [at, frequency] of notes.entries()) {
    const start = audio.currentTime + at * length;
    const [tone, volume] = [new OscillatorNode(audio, { type, frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(type === "sine" || type === "triangle" ? 0.2 : 0.06, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 2 * length);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * length);
  }
}

for (const type of ["click", "keydown"]) {
  addEventListener(type, () => {
    audio ??= new AudioContext();
    if (audio.state !== "running") audio.resume();
  });
}
