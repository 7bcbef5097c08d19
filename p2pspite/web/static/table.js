// The table: the other seats, the build piles, and one's own cards.

/** @import { Card, Seat, Table } from "./page.js" */
/** @import { Child } from "./dom.js" */
import { buttonShape, plainButton } from "./blocks.js";
import { cardShape, cardWords } from "./cards.js";
import { classes, h } from "./dom.js";
import { send } from "./link.js";
import { listChoices, make, movesFrom, openMoves, pick, picked, press, tap } from "./picking.js";

const BAR_LETTERS = 44;

/** @param {Table} table @param {Child} notice */
export function tableShape(table, notice) {
  const own = table.hasHand ? table.seats.at(-1) : undefined;
  const others = table.seats.filter((seat) => seat !== own);
  const stores = table.seats[0]?.stores.length ?? 0;
  const builds = Math.max(table.builds.length, 3);
  const vars = { others: others.length, slots: stores + 1, builds };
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
    table.result?.won && confetti(),
  );
}

/** The ways to play the picked card, as buttons: also a keyboard's and a screen reader's way. @param {Table} table */
function choices(table) {
  // A partner's piles are small, so a tap on any of them offers all their cards.
  const partner = table.seats.find(
    (seat) => seat.isPartner && picked.place.startsWith(`${seat.place}.`),
  );
  const open = partner && !picked.target ? movesFrom(partner) : openMoves();
  const moves = open.filter((move) => move.listed || picked.target);
  const extras = picked.target ? [] : (table.extras[picked.place] ?? []);
  const labels = [...moves, ...extras].map((each) => each.label);
  const most = picked.place ? 2 : 1;
  const fit = labels.length < 2 || (labels.length <= most && labels.join("").length <= BAR_LETTERS);
  const buttons = [
    ...moves.map((move) => plainButton(move.label, () => make(move), "move", move.id)),
    ...extras.map(buttonShape),
  ];
  // Those that do not fit the bar are listed over one's own cards, but never unasked.
  const isListed = !fit && (picked.isListed || Boolean(picked.target));
  return { buttons, fit, isListed };
}

/** For the bar, which keeps its height. @param {Table} table */
export function moveButtons(table) {
  const { buttons, fit, isListed } = choices(table);
  return [
    ...(fit ? buttons : []),
    !fit && !isListed && plainButton(`All ${buttons.length} choices`, listChoices, "more"),
    picked.place && plainButton("Put it back", () => pick("")),
  ].filter(Boolean);
}

/** What the picked card does, if it could surprise. @param {Table} table */
export function aboutPicked(table) {
  const face = picked.place.split(".hand.")[1];
  const card = table.seats.at(-1)?.hand.find((each) => each && each.face === face);
  const canStore = openMoves().some((move) => move.to?.includes(".s") && !move.notable);
  if (picked.target) return "Press the move that you mean.";
  if (table.armed?.includes(picked.place)) return "It is armed, and plays itself when it hurts.";
  if (card?.about) return `${card.face}: ${card.about}.`;
  return canStore ? "Putting it on a store pile ends your turn." : "";
}

/** @param {Table} table @param {Seat} seat @param {boolean} isOwn */
function seatShape(table, seat, isOwn) {
  const whose = isOwn ? "Your" : `${seat.name}'s`;
  const shared = seat.isPartner ? movesFrom(seat) : [];
  const isInReach = isOwn || shared.length > 0;
  /** @param {{target: Element}} event */
  const click = ({ target }) => {
    const first = shared[0]?.from.find((place) => place.startsWith(`${seat.place}.`));
    if (first && !picked.place && !target.closest(".loose")) pick(first);
    else if (!isOwn && !picked.place && table.piles && target.closest(".who")) send(table.piles);
  };
  const up = spot(table, {
    place: `${seat.place}.up`,
    label: `${whose} stack of ${seat.stack}`,
    cards: seat.up ? [seat.up] : [],
    isOwn: isInReach,
    kind: classes("up", seat.stack > 1 && "deep"),
  });
  const stores = seat.stores.map((cards, at) =>
    spot(table, {
      place: `${seat.place}.s${at + 1}`,
      label: `${whose} store pile ${at + 1}`,
      cards,
      isOwn: isInReach,
      kind: classes("store", cards.length > 1 && "deep"),
      caption: isOwn && cards.length > 2 ? `${cards.length} cards` : "",
    }),
  );
  const state = classes(
    "seat",
    isOwn && "own",
    seat.active && "active",
    seat.absent && "absent",
    seat.isPartner && "partner",
  );
  const listed = isOwn ? choices(table) : undefined;
  const label = seat.name + (seat.active ? ", to play" : "");
  return h(
    "section",
    {
      key: seat.place,
      class: state,
      "aria-label": label,
      "data-seat": seat.colour + 1,
      on: { click },
    },
    h(
      "div",
      { class: "who" },
      h(
        "span",
        { class: "left" },
        `${isOwn ? "Stack: " : ""}${seat.stack}`,
        h("span", {}, " left"),
      ),
      h("b", {}, seat.name),
      h("small", { title: seat.note }, seat.note),
      isOwn ? h("span", { class: "faint" }, "Store piles") : closedHand(seat),
    ),
    h("div", { key: "piles", class: "piles" }, up, stores),
    isOwn && openHand(table, seat),
    listed?.isListed && h("div", { key: "choices", class: "choices" }, listed.buttons),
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
    const caption = table.armed?.includes(place) ? "armed" : "";
    const label = caption ? "Hand, armed" : "Hand";
    return spot(table, { place, slot, label, caption, cards: [card], isOwn: true, kind: "held" });
  });
  const vars = { held: Math.max(cards.length, 5) };
  return h("div", { key: "hand", class: "hand", "data-place": `${seat.place}.hand`, vars }, spots);
}

/** @param {Table} table */
function middle(table) {
  const builds = table.builds.map(({ place, top, height, needs }) =>
    spot(table, {
      place,
      label: `Build pile, needs ${needs}`,
      cards: top ? [top] : [],
      isOwn: false,
      kind: classes("build", height > 1 && "deep"),
      caption: top?.face === String(height) ? "" : `needs ${needs}`,
    }),
  );
  /** @param {string} place @param {string} caption @param {string} label @param {Child} top */
  const supply = (place, caption, label, top) => {
    const props = { key: place, class: "spot supply", role: "img", "aria-label": label };
    return h("span", { ...props, "data-place": place, "data-caption": caption }, top);
  };
  const discarded = table.discard && cardShape(table.discard);
  return h(
    "section",
    { key: "middle", class: "middle", "aria-label": "Build piles" },
    supply("draw", "draw", `Draw pile of ${table.draw}`, table.draw > 0 && cardShape(null)),
    h("div", { class: "builds" }, builds),
    supply("discard", "discard", "Discard pile", discarded),
  );
}

/**
 * A place where cards lie.
 * @param {Table} table
 * @param {{place: string, slot?: string, label: string, cards: Card[], isOwn: boolean,
 *   kind: string, caption?: string}} spot
 */
function spot(table, { place, slot = place, label, cards, isOwn, kind, caption }) {
  const top = cards.at(-1);
  const canLift = isOwn && Boolean(top);
  const isTarget = openMoves().some((move) => move.to === place);
  const isReady = !picked.place && table.moves.some((m) => m.notable && m.from.includes(place));
  const under = cards.slice(0, -1).map((card) => card.face);
  const words = [
    `${label}: ${top ? cardWords(top) : "empty"}`,
    under.length && `over ${under.reverse().join(", ")}`,
    isReady && "can be played",
    isTarget && "a target",
  ];
  const looks = classes(isTarget && "target", isReady && "ready", canLift && "loose");
  const isPointedAt = table.lit.includes(place) || (!picked.place && table.tip?.at === place);
  const marks = classes(isPointedAt && "hinted", table.changed.includes(place) && "changed");
  /** @param {MouseEvent} event */
  const click = (event) => {
    tap(place, slot, canLift);
    // From a keyboard, the card's moves come next.
    if (event.detail) return;
    listChoices();
    /** @type {HTMLElement} */ (document.querySelector(".move"))?.focus();
  };
  return h(
    "button",
    {
      key: slot,
      type: "button",
      class: classes("spot", kind, looks, marks),
      "data-place": place,
      "data-slot": slot,
      "data-caption": caption || undefined,
      "aria-label": words.filter(Boolean).join(", "),
      "aria-pressed": canLift ? String(picked.slot === slot) : undefined,
      tabindex: canLift || isTarget ? undefined : -1,
      on: { click, pointerdown: (event) => canLift && press(event, place, slot) },
    },
    cards.map((card, at) => cardShape(card, `${at} ${card.face}`)),
  );
}

function confetti() {
  const pieces = Array.from({ length: 24 }, (_, at) => h("i", { vars: { at } }));
  return h("span", { key: "confetti", class: "confetti" }, pieces);
}
