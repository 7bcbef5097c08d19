"""Judging signed statements that are offered as proof of a cheat."""

from p2pspite.packing import Malformed
from p2pspite.protocol.ballots import Ballot
from p2pspite.protocol.ledger import Ledger
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.statements import IN_TURN, Cheat, Say, Statement, read

MAX_PARTS = 3


def judge(ledger: Ledger, proof: list[bytes]) -> Cheat | None:
    """The cheat that `proof` shows, if it shows one. It is one of:

    - a statement that is unreadable, or is false at its position on this log;
    - two statements that contradict each other;
    - a statement, a statement for another opening, and that opening.
    """
    try:
        match proof:
            case [data]:
                _check_where_it_was_made(ledger, read(ledger.opening, data))
            case [first, second]:
                check_consistent(read(ledger.opening, first), read(ledger.opening, second))
            case [ours, theirs, rival]:
                _check_one_opening(ledger.opening, ours, Opening(rival), theirs)
    except Cheat as cheat:
        return cheat
    except Malformed:
        pass
    return None


def check_consistent(first: Statement, second: Statement) -> None:
    """Raise Cheat if no honest peer could have signed both."""
    same_epoch = first.position.epoch == second.position.epoch
    if first.author == second.author and first.id != second.id and same_epoch:
        first, second = sorted((first, second), key=lambda statement: statement.id)
        if deed := _contradiction(first, second) or _contradiction(second, first):
            raise Cheat(first.author, deed, first.data, second.data)


def _contradiction(one: Statement, other: Statement) -> str | None:
    if one.kind in IN_TURN and other.kind is one.kind:
        if (one.position, one.rank) != (other.position, other.rank):
            return None
        if one.kind is Say.ACT and None in (one.payload, other.payload):
            return "both passed and played at the same moment"
        return "told different players different things"
    if one.kind is Say.LEAVE:
        later = (other.position.height, other.rank) >= (one.position.height, one.rank)
        if other.kind is Say.LEAVE or (other.kind in IN_TURN and later):
            return "left the game and also played on"
    if one.kind is Say.VOTE and other.kind is Say.VETO:
        return "both signed and vetoed a vote" if _same_ballot(one, other) else None
    return None


def _same_ballot(vote: Statement, veto: Statement) -> bool:
    return Ballot.named_by(vote) == Ballot.named_by(veto)


def _check_where_it_was_made(ledger: Ledger, statement: Statement) -> None:
    found = ledger.find(statement.position.parent)
    if found and statement.kind in IN_TURN:
        then = ledger if found == ledger.position else ledger.rewound(found.height)
        if then.step:
            then.step.check(statement)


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
