"""Playing by touch. The move is picked from the last page that came, and made on the screen."""

import json
from contextlib import suppress

from playwright.sync_api import Error as NotThere

_MOMENT = 1500  # milliseconds; the table may move on between two taps


def pages(device):
    return [message["page"] for message in map(json.loads, device.frames) if "page" in message]


def latest(device):
    return next(
        (json.loads(f)["page"] for f in reversed(device.frames) if f.startswith('{"page')), {}
    )


def tap_a_move(device, rng, kinds=("play", "wild", "malice", "store", "show")):
    """One of the first of those kinds that is on offer. Gives it, or None."""
    device.page.wait_for_timeout(10)
    page = latest(device)
    offered = page.get("table", {}).get("moves", [])
    by_kind = ([move for move in offered if move["id"].split()[1] == kind] for kind in kinds)
    moves = next(filter(None, by_kind), [])
    with suppress(NotThere):
        if "sheet" in page:
            device.touch(
                device.button("Yes" if "?" in page["sheet"]["title"] else "Close"), timeout=_MOMENT
            )
        elif moves:
            move = rng.choice([move for move in moves if "up" in move["id"]] or moves)
            tap(device, move)
            return move
    return None


def tap(device, move):
    device.page.keyboard.press("Shift")  # lands every card that is in the air
    now = {"timeout": _MOMENT, "force": True}
    if device.button("Put it back").count():
        device.touch(device.button("Put it back"), **now)
    for place in [*move["from"][:1], *filter(None, [move["to"]])]:
        device.touch(device.place(place), **now)
    if not move["to"] or device.button("Put it back").count():
        device.page.locator(".more").evaluate_all("(all) => all[0]?.click()")
        device.touch(device.button(move["label"]).first, **now)
