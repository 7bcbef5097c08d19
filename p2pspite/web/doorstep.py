"""What a browser with no seat is shown: the ways to one, or why there is none."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from p2pspite.common.text import MAX_NAME
from p2pspite.present.parts import Form, Item, Line, button, calling, field
from p2pspite.present.presenter import FormPresenter, FrontEnd


class Welcome(NamedTuple):
    """What one browser can do just now."""

    lender: str
    news: str  # of what became of its seat, or its request
    name: str  # that it last sat under
    why_not: str  # if it cannot sit down or watch
    seats: Sequence[str]  # whose it may ask for


class Doorstep(FormPresenter):
    """It is drawn afresh from the guest site, so the host's answer shows by itself."""

    has_banner = True

    def __init__(
        self,
        front: FrontEnd,
        welcome: Callable[[], Welcome],
        sit: Callable[[str | None], None],
        claim: Callable[[str], None],
    ) -> None:
        super().__init__(front)
        self._welcome, self._sit, self._claim = welcome, sit, claim

    def form(self) -> Form:
        lender, news, name, why_not, seats = self._welcome()
        risk = (
            f"{lender}'s machine, or someone who can rewrite this page on its way to you, could "
            "see your cards."
        )
        sit = field("", "Your name", calling(self._sit), "Sit down", most=MAX_NAME, value=name)
        look = button("", "Only watch", self._sit, None)
        ways: list[Item] = [Line(why_not)] if why_not else [sit, Line(risk, "faint"), look]
        claims = [button("", f"I am {each}", self._claim, each) for each in seats]
        items: list[Item] = [
            Line(news, "strong"),
            Form(f"{lender} lends you a seat", ways),
            Form("Had a seat, in another browser?", claims),
        ]
        return Form("Spite & Malice", items)
