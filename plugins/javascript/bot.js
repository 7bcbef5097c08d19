// A bot in JavaScript, for Node 18 or later:
//   p2pspite arena "cmd:node plugins/javascript/bot.js" greedy
// It reads one JSON object a line, and answers each `choose`. Log with console.error.
"use strict";

const readline = require("node:readline");

const WILD = 14;
const rank = (card) => Number(card) || WILD;
const index = (place) => Number(place.slice(1)) - 1;

function score(view, move) {
  const [kind, card, ...places] = move.split(" ");
  const me = view.seats[view.seat];
  const target = places.at(-1);
  if (kind === "play" || kind === "wild") {
    const height = view.builds[index(target)].length + places.length;
    if (move.includes(" up ")) return 100;
    if (height < rank(me.stack[0])) return kind === "play" ? 50 : 20;
    const opensTheWay = view.seats.some((seat) => rank(seat.stack[0]) === height + 1);
    return kind === "play" && !opensTheWay ? 40 : -20;
  }
  if (kind === "store") {
    const top = me.stores[index(target)].at(-1);
    const gap = top === undefined ? 2 : rank(top) - rank(card);
    return (gap >= 0 ? 10 - gap : gap) - (rank(card) === WILD ? 15 : 0);
  }
  if (kind === "malice") return index(card) === view.seat ? 0 : 1;
  return kind === "spite" ? -30 : 0;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "choose") {
    const scores = message.legal.map((move) => score(message.view, move));
    console.log(JSON.stringify({ move: message.legal[scores.indexOf(Math.max(...scores))] }));
  }
});
