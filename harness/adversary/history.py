"""The promises of `stats`, in an honest player's own folder."""

from harness.adversary.troubles import flip_a_bit
from p2pspite.review.history import History
from p2pspite.storage.cache import FILE_NAME
from p2pspite.storage.identities import own_keys
from p2pspite.storage.record_index import RecordIndex


def stats():
    index = RecordIndex()
    while index.unread:
        index.read_next()
    return History(index).players, {name: file.summary for name, file in index.read.items()}


def check_stats(scene, witness, person):
    """A game is known to be won or lost if her own program saw it end, with no liar to convict."""
    with scene.hall.on(person.name):
        keys, from_play = own_keys(), stats()
        (cache := person.folder / FILE_NAME).unlink(missing_ok=True)
        players, _ = afresh = stats()
        assert from_play == afresh == stats(), "the cache changes an answer"
        if cache.exists():
            for _ in range(scene.rng.choice([1, 4])):
                flip_a_bit(cache, scene.rng)
            assert stats() == afresh, "a damaged cache changes an answer"
    games = [game for game in witness.games.values() if person in game.seen_by]
    ended = [game for game in games if _has_ended(game, person)]
    won = [game for game in ended if _has_won(game, person)]
    lost = [game for game in ended if game not in won and _is_beyond_doubt(game)]
    own = [each for each in players if each.who[0] in keys]
    wins, played = sum(each.wins for each in own), sum(each.games for each in own)
    assert len(won) <= wins <= len(games) - len(lost), (
        f"stats gives {person.name} {wins} wins, who won {len(won)} of {len(games)} games"
    )
    assert len(ended) <= played <= len(games), (
        f"stats gives {person.name} {played} games, who ended {len(ended)} of {len(games)}"
    )


def _has_ended(game, person):
    now = game.seen_by[person]
    return (now.result and now.me in now.members) or _has_won(game, person)


def _has_won(game, person):
    now = game.seen_by[person]
    are_all_cheats = now.cheats.keys() == set(range(len(game.players))) - {now.me}
    return are_all_cheats or (now.result and game.winners == {person})


def _is_beyond_doubt(game):
    has_honest_winner = any(each and each.is_honest for each in game.winners)
    return has_honest_winner or all(each.is_honest for each in game.players)
