"""Which cells of an observation each card counts in. It is compiled with the rules core."""

from typing import Final

from p2pspite.rules.cards import FACE, Pile

STORE_DEPTH: Final = 3


def card_cells(
    starts: list[int],
    faces: int,
    order: tuple[int, ...],
    hands: tuple[Pile, ...],
    stacks: tuple[Pile, ...],
    stores: tuple[tuple[Pile, ...], ...],
    discard: Pile,
) -> list[int]:
    """`starts` has the first cell of hands, UP cards, stacks, stores, store tops and discards."""
    hand_at, up_at, stack_at, store_at, top_at, discard_at = starts
    cells = [discard_at + (card & FACE) for card in discard]
    for seat in order:
        for card in hands[seat]:
            cells.append(hand_at + (card & FACE))
        for card in stacks[seat]:
            cells.append(stack_at + (card & FACE))
        if stacks[seat]:
            cells.append(up_at + (stacks[seat][0] & FACE))
        hand_at, up_at, stack_at = hand_at + faces, up_at + faces, stack_at + faces
        for pile in stores[seat]:
            depth = len(pile)
            for card in pile:
                depth -= 1
                cells.append(store_at + (card & FACE))
                if depth < STORE_DEPTH:
                    cells.append(top_at + depth * faces + (card & FACE))
            store_at, top_at = store_at + faces, top_at + STORE_DEPTH * faces
    return cells
