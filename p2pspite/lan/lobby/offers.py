"""What a lobby shows before anyone signs, and the time that a person gets to read it."""

from collections.abc import Sequence
from typing import NamedTuple

from p2pspite.protocol.wire.opening import Member, Opening, Terms, scorer, seats_for
from p2pspite.session.news import Notice, Topic

TIME_TO_READ = 5.0


class Offer(NamedTuple):
    """A table as its lobby shows it."""

    terms: Terms
    members: tuple[Member, ...]
    capacity: int | None = None  # the table deals by itself when this many are seated
    kept_for: tuple[str, ...] = ()  # those who have yet to sit down

    @staticmethod
    def of(opening: Opening) -> "Offer":
        return Offer(opening.terms, opening.members)

    @property
    def seats(self) -> int:
        return self.capacity or len(seats_for(self.members))

    @property
    def players(self) -> set[tuple[bytes, str]]:
        """Each seat's owner and name. No two seats have one name."""
        return {(self.members[peer].key, name) for peer, name, *_ in seats_for(self.members)}

    def guests_of(self, key: bytes) -> tuple[str, ...]:
        return next((member.guests for member in self.members if member.key == key), ())


class Deal(NamedTuple):
    """What a lobby ends in."""

    opening: Opening
    seed: bytes  # this player's secret, to which its nonce in the opening commits it


class ReadingTime:
    """One program's view of the offers. Its host keeps the same, so as not to deal too soon."""

    def __init__(self, key: bytes, last_game: Offer | None = None, *, is_attended: bool) -> None:
        """The last game's terms have the score that it ended with."""
        self.until = 0.0
        self._key, self._is_attended = key, is_attended
        self._before = self._last = last_game

    def see(self, offer: Offer, now: float) -> list[Notice]:
        """Gives the terms that have changed."""
        before, self._before = self._before, offer
        changes = _changed_terms(before, offer) if before else []
        if changes or self._has_newcomer(before, offer) or self._has_other_seats(before, offer):
            self.until = now + TIME_TO_READ
        return changes

    def _has_newcomer(self, before: Offer | None, offer: Offer) -> bool:
        """A person here who has yet to see the terms."""
        if before is None and self._is_attended:
            return True
        earlier = [each.guests_of(self._key) for each in (before, self._last) if each]
        return bool(set(offer.guests_of(self._key)).difference(*earlier))

    def _has_other_seats(self, before: Offer | None, offer: Offer) -> bool:
        """Filling the announced seats is no change, and nor is the last game's company."""
        if before and before is not self._last and not before.players <= offer.players:
            return True
        if self._last and offer.seats <= self._last.seats and offer.players <= self._last.players:
            return False
        if before is None:
            return offer.capacity is None
        is_new_company = self._last is not None and bool(
            offer.players - before.players - self._last.players
        )
        return is_new_company or offer.seats != before.seats


def _changed_terms(before: Offer, after: Offer) -> list[Notice]:
    old, new = before.terms, after.terms
    changes = {
        f"Name: {new.table}.": old.table != new.table,
        f"Rules: {new.rules.name}.": old.rules != new.rules,
        **{new.in_words(name): was != new.settings[name] for name, was in old.settings.items()},
    }
    news = [Topic.TERMS_CHANGED.of(words) for words, has_changed in changes.items() if has_changed]
    if old.lineup != new.lineup:
        words = " ".join(new.lineup.in_words(new.rules)) or "Stacks and partners are as usual."
        news.append(Topic.LINED_UP.of(words))
    if old.score != new.score:
        news.append((Topic.OTHER_SCORE if new.score else Topic.SCORE_CLEARED).of())
    return news


def news_between(before: Offer | None, after: Offer) -> list[Notice]:
    """Who has come and gone."""
    old, new = names_by_owner((before or after).members), names_by_owner(after.members)
    news = [Topic.GOT_UP.of(name) for who, name in old.items() if who not in new]
    news += [Topic.RENAMED.of(old[w], new[w]) for w in old if w in new and old[w] != new[w]]
    return news + [Topic.SAT_DOWN.of(name) for who, name in new.items() if who not in old]


def names_by_owner(members: Sequence[Member]) -> dict[object, str]:
    """People go by their keys and lenders, since a shared nickname's number can change."""
    lines = (scorer(members, seat) for seat in seats_for(members))
    return {line.who: line.name for line in lines}
