"""Judging signed statements that are offered as proof of a cheat."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from p2pspite.common.packing import Malformed
from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.log.restarts import Restart, grounded
from p2pspite.protocol.log.tree import NotYet, Tree
from p2pspite.protocol.log.version_1 import Ballot
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.statements import CLOSINGS, IN_TURN, Cheat, Say, Statement, read

HeadOf = Callable[[bytes], Head]
LedgerAt = Callable[[Head], Ledger]

# The kinds with which a peer says "my log runs through this head".
CLAIMS = IN_TURN | {Say.STUCK}


def judge(
    opening: Opening, proof: Sequence[bytes], head_of: HeadOf, ledger_at: LedgerAt
) -> Cheat | None:
    """The cheat that `proof` shows, if it shows one. The two look-ups may raise NotYet.

    A proof is one of:
    - a statement that is unreadable, is false at its position, or is a restart without grounds;
    - two statements that contradict each other;
    - a statement, a statement for another opening, and that opening.
    """
    try:
        match proof:
            case [data]:
                _check_alone(opening, read(opening, data), head_of, ledger_at)
            case [one, other]:
                first, second = read(opening, one), read(opening, other)
                check_consistent(opening, first, second)
                check_one_branch(opening, first, second, head_of)
            case [ours, theirs, rival]:
                _check_one_opening(opening, ours, Opening(rival), theirs)
    except Cheat as cheat:
        return cheat
    except Malformed:
        pass
    return None


def heads_behind(tree: Tree, proof: Sequence[bytes]) -> list[Head]:
    """The heads that someone else needs, to judge a sound proof."""
    needed: list[Head] = []

    def note(head: bytes) -> Head:
        needed.append(tree.get(head))
        return needed[-1]

    def stop(head: Head) -> Ledger:
        raise NotYet(None)

    with suppress(NotYet):
        judge(tree.opening, proof, note, stop)
    return needed


def check_consistent(opening: Opening, first: Statement, second: Statement) -> None:
    """Raise Cheat if no honest peer could have signed both, whatever the log holds."""
    if first.author != second.author or first.id == second.id:
        return
    first, second = sorted((first, second), key=lambda statement: statement.id)
    rule = _in_version_1 if opening.version == 1 else _contradiction
    if deed := rule(opening, first, second) or rule(opening, second, first):
        raise Cheat(first.author, deed, first.data, second.data)


def check_one_branch(
    opening: Opening, first: Statement, second: Statement, head_of: HeadOf
) -> None:
    """Raise Cheat if one peer signed both in one epoch, on different branches."""
    lower, higher = (second, first) if second.place < first.place else (first, second)
    if (
        opening.version > 1
        and lower.author == higher.author
        and {lower.kind, higher.kind} <= CLAIMS
        and lower.position.epoch == higher.position.epoch
        and not head_of(higher.position.parent).holds(lower.position)
    ):
        raise Cheat(lower.author, "played on two branches of the game", lower.data, higher.data)


def _contradiction(opening: Opening, one: Statement, other: Statement) -> str | None:
    if one.kind in IN_TURN and other.kind in IN_TURN and one.place == other.place:
        return _two_for_one_slot(one, other)
    if one.kind in CLOSINGS and other.kind in CLOSINGS:
        is_same = opening.names_stand_ins and _is_one_result(one, other)
        return None if is_same else "signed two different ends to their game"
    if one.kind is Say.LEAVE and other.kind in IN_TURN and other.place >= one.place:
        return "left the game and also played on"
    if one.kind is Say.RESTART and other.kind in CLAIMS:
        plan = Restart.read(opening, one).plan
        if other.position.epoch < plan.round and other.reach > plan.position[:2]:
            return "called for a new deal from a point that they had played past"
        if other.position.epoch == plan.round and other.position.height <= plan.position.height:
            return "began a new deal, and also called for it from further on"
    if one.kind is other.kind is Say.RESTART:
        same = Restart.read(opening, one).plan == Restart.read(opening, other).plan
        return "told different players different things" if same else None
    return None


def _is_one_result(one: Statement, other: Statement) -> bool:
    """Stand-ins may differ: a journal that has lost a countersignature has lost moves too."""
    match one.payload, other.payload:
        case [[*ours, _], [*theirs, _]] if one.kind is other.kind is Say.RESULT:
            return len(ours) == 2 and (one.position, ours) == (other.position, theirs)
    return False


def _in_version_1(opening: Opening, one: Statement, other: Statement) -> str | None:
    """Its honest peers may change branch, and then sign a slot or a result again."""
    if one.position.epoch != other.position.epoch:
        return None
    if one.kind in IN_TURN and other.kind is one.kind:
        same_slot = (one.position, one.rank) == (other.position, other.rank)
        return _two_for_one_slot(one, other) if same_slot else None
    later = other.kind in IN_TURN and other.place >= one.place
    if one.kind is Say.LEAVE and (other.kind is Say.LEAVE or later):
        return "left the game and also played on"
    if one.kind is Say.VOTE and other.kind is Say.VETO:
        same = Ballot.named_by(one) == Ballot.named_by(other)
        return "both signed and vetoed a vote" if same else None
    return None


def _two_for_one_slot(one: Statement, other: Statement) -> str:
    if one.kind is other.kind is Say.ACT and one.is_move != other.is_move:
        return "both passed and played at the same moment"
    return "told different players different things"


def _check_alone(
    opening: Opening, statement: Statement, head_of: HeadOf, ledger_at: LedgerAt
) -> None:
    if statement.kind is Say.RESTART:
        grounded(opening, statement, head_of)
    elif statement.kind in IN_TURN:
        step = ledger_at(head_of(statement.position.parent)).step
        if step:
            step.check(statement)


def _check_one_opening(opening: Opening, ours: bytes, rival: Opening, theirs: bytes) -> None:
    """An honest peer puts its nonce into one opening only."""
    author = read(opening, ours).author
    try:
        other = rival.members[read(rival, theirs).author]
    except Cheat:
        return  # nonsense in another game: its author's number means nothing in this one
    member = opening.members[author]
    if rival.game_id != opening.game_id and (other.key, other.nonce) == (member.key, member.nonce):
        deed = "signed different tables or rules for different players"
        raise Cheat(author, deed, ours, theirs, rival.data)
