"""How the console words a pointer to an action: as what to type."""

from collections.abc import Callable

from p2pspite.present.parts import Line, Prompt


def as_typed(line: Line, is_on: Callable[[Prompt], bool] = lambda _: True) -> str:
    def name(prompt: Prompt) -> str:
        return f"`{f'{prompt.word} {prompt.value}'.strip()}`" if is_on(prompt) else ""

    return line.worded("Type", name)
