"""One question on a screen of its own."""

from collections.abc import Callable, Sequence

from p2pspite.present.parts import Action, Form, Line, calling, field
from p2pspite.present.presenter import FormPresenter, FrontEnd


class Asking(FormPresenter):
    """Asks for a text, or for one of a few things. It closes before the answer is used."""

    def __init__(
        self,
        front: FrontEnd,
        title: str,
        note: str,
        use: Callable[[str], object],
        labels: Sequence[str] = (),
    ) -> None:
        """With `labels`, the answer is the number of one, from 1."""
        super().__init__(front)
        self._title, self._note, self._use, self._labels = title, note, use, labels

    def form(self) -> Form:
        answer, numbered = calling(self._answer), enumerate(self._labels, 1)
        ways = [Action(str(n), label, answer(str(n)), key=str(n)) for n, label in numbered]
        ways = ways or [field("", self._title, answer, "OK")]
        return Form(self._title, [Line(self._note), *ways, self.closing()])

    def _answer(self, text: str) -> None:
        self.front.dismiss(self)
        self._use(text)
