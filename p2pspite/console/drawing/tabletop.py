"""Drawing the table: opponents above, the build piles between, and one's own cards below."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from p2pspite.console.drawing import card_faces
from p2pspite.console.drawing.canvas import Area, Canvas, Span, cells, clip
from p2pspite.console.drawing.card_faces import Look, draw_card, face
from p2pspite.console.drawing.theme import CHANGED_MARK, TURN_MARK
from p2pspite.console.input.hand import Slots, as_source
from p2pspite.present.holdups import ABSENCES
from p2pspite.rules import Card, Place, Player, View, Zone
from p2pspite.session.decisions import piles_for
from p2pspite.session.table import Presence, SeatState
from p2pspite.session.words import points_in_words

_SHORT, _TALL = 3, 5
_MOST_ROWS_BENEATH = 4
_LOG_FIRST = 2  # rows that the log gains before the table grows
_NAME_WIDTH = 19


@dataclass(frozen=True)
class Scene:
    """All that is drawn of a table. The bottom seat is `view.seat`. Its places have no seat."""

    view: View
    players: Sequence[Player]
    seats: Sequence[SeatState]
    hand: Slots
    title: Sequence[Span]
    changed: Collection[Place] = ()
    playable: Collection[Place] = ()
    keys: Mapping[Place, str] = field(default_factory=dict)
    targets: Mapping[Place, str] = field(default_factory=dict)  # the key that aims at each
    cursor: Place | None = None
    aim: Place | None = None
    open_hands: bool = False  # in a replay, where a gap in a hand is a card that is not known
    is_onlooker: bool = False  # then the bottom hand is face down
    click: Callable[[Place], object] = lambda place: None


def draw_table(canvas: Canvas, area: Area, scene: Scene) -> int:
    """Draw as large as fits the area, and give the row after the table."""
    return _Tabletop(canvas, area, scene).draw()


def team_mark(view: View, seat: int, viewer: int | None) -> str:
    """Names that seat's partner, if it has one."""
    partners = (each.seat for each in view.team(seat)[1:])
    return "".join(" +you" if each == viewer else f" +p{each + 1}" for each in partners)


class _Tabletop:
    def __init__(self, canvas: Canvas, area: Area, scene: Scene) -> None:
        self.canvas, self.area, self.scene = canvas, area, scene
        self.view, self.rules = scene.view, scene.view.rules
        seat = self.view.seat
        self.others = [*scene.players[seat + 1 :], *scene.players[:seat]]
        narrowest_panel = (self.rules.store_piles + 1) * card_faces.WIDTH + 4
        self.abreast = max(1, min(len(self.others), area.width // narrowest_panel))
        self.bands = -(-len(self.others) // self.abreast)
        self.panels, self.tall, self.beneath = self._largest_that_fits()

    def _largest_that_fits(self) -> tuple[bool, int, int]:
        """Whether opponents get drawn cards, the height of one's own, and rows under a pile."""

        def rows(panels: bool, tall: int, beneath: int) -> int:
            above = self.bands * (_SHORT + 1 + beneath) if panels else len(self.others)
            luxury = _LOG_FIRST if tall > _SHORT or beneath > 1 else 0
            return above + (tall + 2) + (tall + 1 + beneath) + luxury

        sizes = [
            (panels, tall, beneath)
            for panels in (True, False)
            for tall in (_TALL, _SHORT)
            for beneath in range(_MOST_ROWS_BENEATH, 0, -1)
        ]
        return next((size for size in sizes if rows(*size) <= self.area.height), sizes[-1])

    def draw(self) -> int:
        y, width = self.area.y, self.area.width
        if self.panels:
            height, pitch = _SHORT + 1 + self.beneath, width // self.abreast
            for index, player in enumerate(self.others):
                band, column = divmod(index, self.abreast)
                self._panel(Area(column * pitch, y + band * height, pitch, height), player)
            y += self.bands * height
        else:
            for player in self.others:
                self._line(y, player)
                y += 1
        y = self._builds(y)
        self.canvas.rule(y, width, self.scene.title)
        height = self.tall + self.beneath
        me = self.scene.players[self.view.seat]
        self._row(Area(0, y + 1, width, height), me, self.scene.hand)
        return y + 1 + height

    def _is_changed(self, place: Place) -> bool:
        if place.zone is Zone.UP:
            place = Place(Zone.SEAT, seat=self.view.seat)
        elif place.zone is Zone.STORE and place.seat is None:
            place = place._replace(seat=self.view.seat)
        return place in self.scene.changed

    def _card(self, area: Area, card: Card | None, place: Place, name: str = "") -> None:
        scene = self.scene
        look = Look(
            name,
            scene.keys.get(place, ""),
            playable=as_source(place) in scene.playable,
            changed=self._is_changed(place),
            cursor=place in (scene.cursor, scene.aim),
        )
        draw_card(self.canvas, area, card, self.rules, look)
        self.canvas.button(area._replace(height=area.height + 1), partial(scene.click, place))
        # A target's key goes where a card's letter does: either is what to press next.
        if place in scene.targets:
            bottom = area.y + area.height - 1
            self.canvas.centre(area.x, bottom, area.width, scene.targets[place], "key cursor")

    def _builds(self, y: int) -> int:
        view, width = self.view, self.area.width
        piles = f"draw {view.draw_size} · discard {len(view.discard)}"
        self.canvas.rule(y, width, [("Build piles", "")], piles)
        pitch = min(width // len(view.builds), card_faces.WIDTH + 4)
        size = min(pitch, card_faces.WIDTH)
        x = (width - pitch * len(view.builds)) // 2
        for slot, pile in enumerate(view.builds):
            place = Place(Zone.BUILD, pile=slot)
            area = Area(x + (pitch - size) // 2, y + 1, size, self.tall)
            self._card(area, pile[-1] if pile else None, place, str(place))
            if pile or slot in piles_for(view, Card.ONE):
                needs = f"needs {len(pile) + 1}" if pitch > 8 else f"→{len(pile) + 1}"
                self.canvas.centre(x, y + 1 + self.tall, pitch, needs, "" if pile else "faint")
            x += pitch
        return y + self.tall + 2

    def _row(self, area: Area, player: Player, hand: Slots | None) -> None:
        """The UP card, the hand if any is given, and the store piles."""
        is_mine = player.seat == self.view.seat
        seat = None if is_mine else player.seat
        tall, rules = area.height - self.beneath, self.rules
        slots = max(len(hand), rules.hand_size) if hand is not None else 0
        gaps = 2 if slots else 1
        pitch = min(
            card_faces.WIDTH + 1, (area.width - gaps - 2) // (1 + slots + rules.store_piles)
        )
        size = max(card_faces.NARROWEST, min(card_faces.WIDTH, pitch))
        spare = area.width - pitch * (1 + slots + rules.store_piles)
        gap = max(1, min(3, (spare - 2) // gaps)) if slots else 1
        x, under = area.x + max(1, (spare - gap * gaps) // 2), area.y + tall
        up = Place(Zone.UP) if is_mine else Place(Zone.SEAT, seat=seat)
        self._card(Area(x, area.y, size, tall), player.up, up, "UP")
        left = f"{'stack' if pitch > 5 else ''} {len(player.stack)}".strip()
        self.canvas.put(x, under, left, "strong")
        x += pitch + gap
        for slot, card in enumerate(hand or ()):
            box = Area(x + slot * pitch, area.y, size, tall)
            if is_mine and card:
                self._card(box, card, Place(Zone.HAND, card, slot))
            elif not is_mine or self.scene.open_hands or self.scene.is_onlooker:
                draw_card(self.canvas, box, card, rules, Look(face_down=not card))
        if slots:
            label = f"hand {len(player.hand)}"
            self.canvas.centre(x, under, slots * pitch - (pitch - size), label, "faint")
            x += slots * pitch + gap
        for index, pile in enumerate(player.stores):
            place = Place(Zone.STORE, pile=index, seat=seat)
            self._card(
                Area(x, area.y, size, tall), pile[-1] if pile else None, place, f"s{index + 1}"
            )
            self._beneath(
                Area(x, under, min(size, pitch - 1) + (pitch == size > 6), 0), pile[-2::-1]
            )
            x += pitch

    def _beneath(self, area: Area, pile: Sequence[Card]) -> None:
        """The covered cards of a store pile, one a row, and on the last row all that fit."""
        for row in range(min(self.beneath, len(pile))):
            rest = pile[row:] if row == self.beneath - 1 else pile[row : row + 1]
            self.canvas.put(area.x, area.y + row, f"└{_some(rest, area.width - 2)}", "faint")

    def _name(self, player: Player, width: int) -> list[Span]:
        seated = self.scene.seats[player.seat]
        active = player.seat == self.view.active and not self.view.result
        absent = seated.presence is not Presence.HERE or not player.playing
        is_known = player.playing or seated.presence is Presence.VOTED_OFF
        tag = f" ({ABSENCES[seated.presence] if is_known else 'left'})" if absent else ""
        label = f"{TURN_MARK if active else ' '}p{player.seat + 1} "
        viewer = None if self.scene.is_onlooker else self.view.seat
        team = "" if absent or self.scene.open_hands else team_mark(self.view, player.seat, viewer)
        name = clip(seated.name, width - len(label) - len(tag) - len(team))
        return [(label + name, "turn" if active else "strong"), (tag, "warning"), (team, "key")]

    def _hand_in_words(self, player: Player) -> list[Span]:
        if not (self.scene.open_hands and player.hand and all(player.hand)):
            return [(f"hand {len(player.hand)}", "")]
        spans = [face(card, self.rules) for card in sorted(filter(None, player.hand))]
        return [(f"{text} ", style) for text, style in spans]

    def _panel(self, area: Area, player: Player) -> None:
        canvas, seated = self.canvas, self.scene.seats[player.seat]
        whole_row = self.rules.store_piles + 1 + max(self.rules.hand_size, len(player.hand))
        draws_hand = whole_row * card_faces.WIDTH + 4 <= area.width
        details: list[Span] = [] if draws_hand else [("  ", ""), *self._hand_in_words(player)]
        if seated.points:
            details.append((f"  {points_in_words(seated.points, self.rules)}", "faint"))
        room = max(_NAME_WIDTH - 6, area.width - 2 - sum(cells(text) for text, _ in details))
        title = self._name(player, room) + (details if player.playing else [])
        canvas.write(area.x + 1, area.y, title, area.width - 2)
        canvas.button(area, partial(self.scene.click, Place(Zone.SEAT, seat=player.seat)))
        if player.playing:
            hand = tuple(sorted(player.hand, key=lambda card: card or 0))
            row = Area(area.x, area.y + 1, area.width, area.height - 1)
            self._row(row, player, hand if draws_hand else None)

    def _line(self, y: int, player: Player) -> None:
        canvas, width = self.canvas, self.area.width
        seat = Place(Zone.SEAT, seat=player.seat)
        name_width = _NAME_WIDTH + min(12, (width - 80) // 3) - (6 if self.scene.open_hands else 0)
        longest = max(sum(cells(t) for t, _ in self._name(p, name_width)) for p in self.others)
        name_width = min(name_width, longest)
        canvas.write(0, y, self._name(player, name_width))
        canvas.button(Area(0, y, width, 1), partial(self.scene.click, seat))
        if not player.playing:
            return
        x = canvas.put(name_width + 1, y, "UP", "faint")
        self._chip(x, y, player.up, seat)
        canvas.put(x + 8, y, f"stack {len(player.stack)}", "strong")
        stores = len(player.stores)
        hand_width = min(24, width - x - 17 - stores * 5) if self.scene.open_hands else 8
        canvas.write(x + 17, y, self._hand_in_words(player), hand_width)
        x += 17 + hand_width
        pitch = min(20, (width - x) // stores)
        for index, pile in enumerate(player.stores):
            place = Place(Zone.STORE, pile=index, seat=player.seat)
            end = self._chip(x, y, pile[-1] if pile else None, place, pitch)
            if pile[1:] and x + pitch - end > 1:
                canvas.put(end, y, f"└{_some(pile[-2::-1], x + pitch - end - 2)}", "faint")
            canvas.button(Area(x, y, pitch, 1), partial(self.scene.click, place))
            x += pitch

    def _chip(self, x: int, y: int, card: Card | None, place: Place, width: int = 8) -> int:
        """A card in one row."""
        text, style = face(card, self.rules) if card else ("", "faint")
        scene = self.scene
        is_lit = place in scene.targets or as_source(place) in scene.playable
        frame = "playable" if is_lit else "faint"
        style = "cursor strong" if place in (scene.aim, scene.cursor) else style
        spans = [("[", frame), (f"{text[: width - 2]:>2}", style), ("]", frame)]
        if key := scene.keys.get(place):
            spans.append((key, "key"))
        elif self._is_changed(place):
            spans.append((CHANGED_MARK, "changed"))
        return self.canvas.write(x, y, spans)


def _some(pile: Sequence[Card], width: int) -> str:
    """As many of the cards as fit, and an ellipsis for the rest."""
    for shown in range(min(len(pile), width), -1, -1):
        text = ",".join(map(str, pile[:shown])) + ("…" if pile[shown:] else "")
        if len(text) <= width:
            return text
    return ""
