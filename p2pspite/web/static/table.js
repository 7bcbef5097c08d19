// The table: the other seats, the build piles, and one's own cards.

/** @import { Card, Seat, Table } from "./page.js" */
/** @import { Child } from "./dom.js" */
import { buttonShape, plainButton } from "./blocks.js";
import { cardShape, cardWords } from "./cards.js";
import { classes, h } from "./dom.js";
import { make, openMoves, pick, picked, press, tap } from "./picking.js";

/** @param {Table} table @param {Child} notice */
export function tableShape(table, notice) {
  const own = table.hasHand ? table.seats.at(-1) : undefined;
  const others = table.seats.filter((seat) => seat !== own);
  const stores = table.seats[0]?.stores.length ?? 0;
  const vars = { others: others.length, slots: stores + 1, builds: table.builds.length };
  return h(
    "div",
    { key: "felt", class: classes("felt", !own && "watched"), "data-others": others.length, vars },
    h(
      "div",
      { class: "others" },
      others.map((seat) => seatShape(table, seat, false)),
    ),
    middle(table),
    notice,
    own && seatShape(table, own, true),
    table.result && result(table.result),
  );
}

/** The ways to play the picked card, as buttons: a keyboard's and a screen reader's way. @param {Table} table */
export function moveButtons(table) {
  const moves = openMoves().filter((move) => move.listed || picked.target);
  return [
    ...moves.map((move) => plainButton(move.label, () => make(move), "move", move.id)),
    ...(table.extras[picked.place] ?? []).map(buttonShape),
    picked.place && plainButton("Put it back", () => pick("")),
  ];
}

/** What the picked card does, if there is more to it than its number. @param {Table} table */
export function aboutPicked(table) {
  const face = picked.place.split(".hand.")[1];
  const card = table.seats.at(-1)?.hand.find((each) => each && each.face === face);
  return card?.about ? `${card.face}: ${card.about}.` : "";
}

/** @param {Table} table @param {Seat} seat @param {boolean} isOwn */
function seatShape(table, seat, isOwn) {
  const whose = isOwn ? "Your" : `${seat.name}'s`;
  const up = spot(table, {
    place: `${seat.place}.up`,
    label: `${whose} UP card, on a stack of ${seat.stack}`,
    cards: seat.up ? [seat.up] : [],
    isOwn,
    kind: classes("up", seat.stack > 1 && "deep"),
    caption: isOwn ? String(seat.stack) : "",
  });
  const stores = seat.stores.map((cards, at) =>
    spot(table, {
      place: `${seat.place}.s${at + 1}`,
      label: `${whose} store pile ${at + 1}`,
      cards,
      isOwn,
      kind: "store",
      empty: `s${at + 1}`,
      caption: cards.length > 1 ? String(cards.length) : "",
    }),
  );
  const state = classes("seat", isOwn && "own", seat.active && "active", seat.absent && "absent");
  return h(
    "section",
    { key: seat.place, class: state, "aria-label": seat.name + (seat.active ? ", to play" : "") },
    h(
      "div",
      { class: "who" },
      !isOwn && h("span", { class: "left", title: "Cards in the stack" }, String(seat.stack)),
      h("b", {}, seat.name),
      h("small", { title: seat.note }, seat.note),
      !isOwn && closedHand(seat),
    ),
    h("div", { key: "piles", class: "piles" }, up, stores),
    isOwn && openHand(table, seat),
  );
}

/** @param {Seat} seat */
function closedHand(seat) {
  const known = seat.hand.flatMap((card) => (card ? [card.face] : []));
  const label = `${seat.hand.length} cards in hand${known.length ? `, with ${known}` : ""}`;
  return h(
    "span",
    { class: "closed", role: "img", "aria-label": label, "data-place": `${seat.place}.hand` },
    seat.hand.map((card) => cardShape(card)),
  );
}

/** @param {Table} table @param {Seat} seat */
function openHand(table, seat) {
  const cards = seat.hand.flatMap((card) => (card ? [card] : []));
  const spots = cards.map((card, at) => {
    const place = `${seat.place}.hand.${card.face}`;
    const twin = at - cards.findIndex((each) => each.face === card.face);
    const slot = `${place}.${twin}`;
    return spot(table, { place, slot, label: "Hand", cards: [card], isOwn: true, kind: "held" });
  });
  const vars = { held: Math.max(cards.length, 5) };
  return h("div", { key: "hand", class: "hand", "data-place": `${seat.place}.hand`, vars }, spots);
}

/** @param {Table} table */
function middle(table) {
  const builds = table.builds.map(({ place, top, height, needs }) =>
    spot(table, {
      place,
      label: `Build pile ${place}${needs ? `, needs ${needs}` : ""}`,
      cards: top ? [top] : [],
      isOwn: false,
      kind: classes("build", height > 1 && "deep"),
      empty: place,
      // A wild on top does not show the pile's height.
      caption: top && top.face !== String(height) ? String(height) : "",
    }),
  );
  return h(
    "section",
    { key: "middle", class: "middle", "aria-label": "Build piles" },
    h("div", { class: "builds" }, builds),
    h(
      "p",
      { class: "supply" },
      h("span", { "data-place": "draw" }, `Draw pile ${table.draw}`),
      h("span", { "data-place": "discard" }, `Discards ${table.discard}`),
    ),
  );
}

/**
 * A place where cards lie.
 * @param {Table} table
 * @param {{place: string, slot?: string, label: string, cards: Card[], isOwn: boolean,
 *   kind: string, empty?: string, caption?: string}} spot
 */
function spot(table, { place, slot = place, label, cards, isOwn, kind, empty, caption }) {
  const top = cards.at(-1);
  const canLift = isOwn && Boolean(top);
  const isTarget = openMoves().some((move) => move.to === place);
  const isReady = !picked.place && table.moves.some((m) => m.notable && m.from.includes(place));
  const isNamed = isOwn || !place.includes(".");
  const under = cards.slice(0, -1).map((card) => card.face);
  const words = [
    `${label}: ${top ? cardWords(top) : "empty"}`,
    under.length && `over ${under.reverse().join(", ")}`,
    isReady && "can be played",
    isTarget && "a target",
  ];
  const looks = classes(isTarget && "target", isReady && "ready", canLift && "loose");
  /** @param {MouseEvent} event */
  const click = (event) => {
    tap(place, slot, canLift);
    // From a keyboard, the card's moves come next.
    if (!event.detail) /** @type {HTMLElement} */ (document.querySelector(".bar .move"))?.focus();
  };
  return h(
    "button",
    {
      key: slot,
      type: "button",
      class: classes("spot", kind, looks, table.lit.includes(place) && "hinted"),
      "data-place": place,
      "data-slot": slot,
      "data-empty": top ? undefined : empty,
      "data-caption": caption || undefined,
      "aria-label": words.filter(Boolean).join(", "),
      "aria-pressed": canLift ? String(picked.slot === slot) : undefined,
      tabindex: canLift || isTarget ? undefined : -1,
      on: { click, pointerdown: (event) => canLift && press(event, place, slot) },
    },
    top && empty && isNamed && h("span", { key: "tag", class: "tag", "data-text": empty }),
    cards.map((card, at) => cardShape(card, `${at} ${card.face}`)),
  );
}

/** @param {NonNullable<Table["result"]>} ending */
function result({ cheer, summary, won }) {
  const confetti = Array.from({ length: won ? 24 : 0 }, (_, at) => h("i", { vars: { at } }));
  return h(
    "div",
    { key: "result", class: classes("result", won && "won") },
    h("h2", {}, cheer),
    h("p", {}, summary),
    h("span", { class: "confetti" }, confetti),
  );
}
