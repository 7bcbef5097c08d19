"""A progress bar, where there is a terminal to show it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    total: int | None, done: int, unit: str, words: Callable[[], str] = str
) -> Iterator[Callable[[int], None]]:
    """Gives what to call with each number of units that are done."""
    if not sys.stderr.isatty():
        yield lambda more: None
        return
    from tqdm import tqdm

    with tqdm(total=total, initial=done, unit=f" {unit}", leave=False) as bar:

        def show(more: int) -> None:
            if bar.update(more):
                bar.set_postfix_str(words())

        yield show
