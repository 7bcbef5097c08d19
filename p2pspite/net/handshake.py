"""What is said inside TLS before a link opens. TLS has already proven the listener's key.

    dialler                                    listener
    ["probe"] or ["about"]                     ["table", info or nil]
or
    ["playing", game]                          ["playing", true or false]
or
    ["fetch", game, start, key, signature]     ["part", bytes of that game's record]
or
    ["hello", version, role, key, nonce]       ["challenge", nonce] or ["version", version]
    ["proof", signature, SPAKE2 offer or nil]  ["welcome"], or ["code", SPAKE2 offer] and then:
    ["confirm", confirmation]                  ["welcome", confirmation]

A probe is told only of an open table, and `about` of a game in play or a tournament too.
The signature and SPAKE2 both cover the transcript: both keys and both nonces. In place of a
welcome the listener may send ["refused", words], ["code-needed"], ["code-unused"] or
["code-wrong"].
"""

import enum
import hmac
import secrets
from collections.abc import Callable
from typing import Annotated, Any, Protocol

from msgspec import Meta

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import one_of, shaped, sized
from p2pspite.common.text import MAX_CHAT, clean
from p2pspite.common.versions import PROTOCOL
from p2pspite.crypto.identity import KEY_SIZE, SIGNATURE_SIZE, Identity, is_signed, is_sound_key
from p2pspite.net.link import CodeUnused, Link, OtherProtocol, Refused, Role, WrongCode
from p2pspite.net.table_code import SECONDS_PER_GUESS, CodeExchange, Guesses, plain_code
from p2pspite.net.table_info import Listed, TableInfo, Version, version_advice

HANDSHAKE_TIME = 15.0
NONCE_SIZE = 32

_PURPOSE = "link"
_FETCH = "fetch"
_CODE_ADVICE = {
    "code-needed": "This table needs a code. Ask its host for it, and join with --code CODE.",
    "code-wrong": "That is not this table's code. Check it with the host.",
    "code-unused": (
        "This table did not prove that it knows your code, so it may not be the one you want. "
        "If its host set no code, join without --code."
    ),
}

_Key = Annotated[bytes, sized(KEY_SIZE)]
_Nonce = Annotated[bytes, sized(NONCE_SIZE)]
_Signature = Annotated[bytes, sized(SIGNATURE_SIZE)]
_Fetch = tuple[Annotated[bytes, sized(32)], Annotated[int, Meta(ge=0, le=2**40)], _Key, _Signature]


class Admission(enum.Enum):
    """The terms on which a dialler may come in."""

    MEMBER = enum.auto()
    """Already at the table, so needs no code."""
    NEWCOMER = enum.auto()
    """Must prove the code, if the table has one."""


class Games(Protocol):
    """What a listener knows of games, each by its id."""

    def is_playing(self, game: bytes) -> bool: ...

    def record_part(self, game: bytes, player: bytes, start: int) -> bytes: ...


async def ask_about_table(link: Link, kind: Listed = Listed.OPEN) -> TableInfo:
    link.send(["probe" if kind is Listed.OPEN else "about"])
    (info,) = _parts(await link.receive(), "table", tuple[Any])
    if info is None:
        raise Refused("No table is open there: its game has started, or is over.")
    return TableInfo.received(info)


async def ask_if_playing(game: bytes, link: Link, their_key: bytes) -> bool:
    link.send(["playing", game])
    return bool(*_parts(await link.receive(), "playing", tuple[bool]))


async def ask_for_record(
    identity: Identity, game: bytes, start: int, link: Link, their_key: bytes
) -> bytes:
    """The next part of a finished game's record. Empty at its end, or if they have none."""
    link.open(their_key)
    link.send(["fetch", game, start, identity.key, identity.sign(_FETCH, their_key + game)])
    return bytes(*_parts(await link.receive(), "part", tuple[bytes]))


async def introduce(link: Link, identity: Identity, their_key: bytes, code: str | None) -> None:
    """The dialler's side. Returns once the listener has let it in."""
    nonce = secrets.token_bytes(NONCE_SIZE)
    link.send(["hello", PROTOCOL, link.role.value, identity.key, nonce])
    (their_nonce,) = _parts(await _reply(link), "challenge", tuple[_Nonce])
    transcript = identity.key + their_key + nonce + their_nonce
    signature = identity.sign(_PURPOSE, transcript)
    if (secret := plain_code(code)) is None:
        link.send(["proof", signature, None])
        _parts(await _reply(link), "welcome", tuple[()])
        return
    exchange = CodeExchange(secret, transcript, dialling=True)
    link.send(["proof", signature, exchange.offer])
    if (reply := await _reply(link))[:1] == ["welcome"]:
        raise CodeUnused(_CODE_ADVICE["code-unused"])
    ours, theirs = exchange.confirmations(*_parts(reply, "code", tuple[Any]))
    link.send(["confirm", ours])
    if not _confirms(await _reply(link), "welcome", theirs):
        raise CodeUnused(_CODE_ADVICE["code-unused"])


class Doorkeeper:
    """Runs the listener's side of a handshake."""

    def __init__(
        self,
        own_key: bytes,
        describe: Callable[[], TableInfo | None],
        admit: Callable[[Role, bytes], Admission],
        code: str | None,
        games: Games | None = None,
    ) -> None:
        self._games = games
        self._own_key = own_key
        self._describe = describe
        self._admit = admit
        self._code = plain_code(code)
        self._guesses = Guesses()

    async def answer(self, link: Link) -> bytes | None:
        """The dialler's proven key if it is let in, or None once it has been told otherwise."""
        hello = await link.receive()
        if reply := self._answer_question(hello):
            link.send(reply)
            return None
        # A word and then the number: only this much of a hello is the same in every protocol.
        _, version = shaped(hello[:2], tuple[Any, int])
        if version != PROTOCOL:
            link.send(["version", PROTOCOL])
            return None
        _, link.role, key, their_nonce = _parts(hello, "hello", tuple[int, Role, _Key, _Nonce])
        nonce = secrets.token_bytes(NONCE_SIZE)
        transcript = key + self._own_key + their_nonce + nonce
        link.send(["challenge", nonce])
        signature, offer = _parts(await link.receive(), "proof", tuple[_Signature, Any])
        try:
            if not is_sound_key(key) or not is_signed(key, _PURPOSE, transcript, signature):
                raise Refused("Your signature does not prove your key.")
            verdict = await self._judge(link, self._admit(link.role, key), transcript, offer)
        except Refused as refusal:
            verdict = ["refused", str(refusal)[:MAX_CHAT]]
        link.send(verdict)
        return key if verdict[0] == "welcome" else None

    def _answer_question(self, message: list[Any]) -> list[Any] | None:
        match message:
            case ["probe" | "about" as question, *_]:
                info = self._describe()
                is_told = info and (info.kind is Listed.OPEN or question == "about")
                return ["table", info.to_wire() if info and is_told else None]
            case ["playing", bytes(game)] if self._games:
                return ["playing", self._games.is_playing(game)]
            case ["fetch", _, _, _, _] if self._games:
                game, start, key, signature = _parts(message, "fetch", _Fetch)
                if not is_sound_key(key) or not is_signed(
                    key, _FETCH, self._own_key + game, signature
                ):
                    raise Malformed("a signature that does not hold")
                return ["part", self._games.record_part(game, key, start)]
        return None

    async def _judge(
        self, link: Link, admission: Admission, transcript: bytes, offer: object
    ) -> list[Any]:
        is_new = admission is not Admission.MEMBER
        if offer is None:
            return ["code-needed" if self._code and is_new else "welcome"]
        if self._code is None:
            return ["code-unused"]
        if is_new and not self._guesses.take(link.host):
            raise Refused(f"Too many wrong codes. Wait {SECONDS_PER_GUESS} seconds and try again.")
        exchange = CodeExchange(self._code, transcript, dialling=False)
        ours, theirs = exchange.confirmations(offer)
        link.send(["code", exchange.offer])
        if not _confirms(await link.receive(), "confirm", theirs):
            return ["code-wrong"]
        if is_new:
            self._guesses.refund(link.host)
        return ["welcome", ours]


async def _reply(link: Link) -> list[Any]:
    """The listener's next message, unless it is a refusal."""
    message = await link.receive()
    match message:
        case ["refused", str(words)]:
            raise Refused(clean(words) or "The table refused you, and gave no reason.")
        case ["version", theirs] if advice := version_advice(one_of(theirs, Version)):
            raise OtherProtocol(advice)
        case [str(kind)] if kind in _CODE_ADVICE:
            raise (CodeUnused if kind == "code-unused" else WrongCode)(_CODE_ADVICE[kind])
    return message


def _parts(message: list[Any], kind: str, shape: Any) -> Any:
    """What follows the first word."""
    if message[:1] != [kind]:
        raise Malformed(f"expected {kind}")
    return one_of(message[1:], shape)


def _confirms(message: list[Any], kind: str, expected: bytes) -> bool:
    match message:
        case [found, bytes(confirmation)] if found == kind:
            return hmac.compare_digest(confirmation, expected)
    return False
