"""Any presenter as a page: what `static/page.d.ts` calls a Page."""

from p2pspite.present.parts import Action
from p2pspite.present.presenter import FormPresenter, Presenter
from p2pspite.present.review import Study
from p2pspite.present.table import TablePresenter
from p2pspite.web.forms import Block, Controls, Part
from p2pspite.web.study_page import study_page
from p2pspite.web.table_page import table_page


def page_of(presenter: Presenter, controls: Controls) -> Block:
    """While a question is open, the two answers are all that can be done."""
    question = controls.question()
    controls = Controls(presenter) if question else controls
    match presenter:
        case TablePresenter():
            page = table_page(presenter, controls)
        case Study():
            page = study_page(presenter, controls)
        case _:
            assert isinstance(presenter, FormPresenter)
            page = _form_page(presenter, controls)
    return page | {"sheet": question} if question else page


def _form_page(presenter: FormPresenter, controls: Controls) -> Block:
    title, items, *_ = presenter.form()
    closing = [each for each in items if isinstance(each, Action) and each.word == "close"]
    parts: list[Part] = [each for each in items if each not in closing]
    parts = (
        [{"kind": "banner"}, *parts] if presenter.has_banner else [controls.section(title, parts)]
    )
    return {
        "title": title,
        "tools": [*map(controls.control, closing)],
        "blocks": controls.blocks(parts),
        "narrow": not presenter.has_banner or presenter.front.is_guest,
    }
