"""Writing the project that a new bot starts from."""

import re
from pathlib import Path
from string import Template

from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import MAX_NAME, clean
from p2pspite.storage.home import write_whole, writing

_TEMPLATES = Path(__file__).with_name("template")
_FILES = {
    "pyproject.toml": "pyproject.toml.txt",
    "README.md": "README.md.txt",
    "$package/__init__.py": "bot.py.txt",
    "tests/test_$package.py": "test_bot.py.txt",
}


def write_project(name: str, parent: Path) -> Path:
    """Make the folder `name` in `parent`, and give the path of the bot's code."""
    if len(name) > MAX_NAME or not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name):
        raise UsageError(
            f"`{clean(name, 60)}` cannot be a bot's name. Use up to {MAX_NAME} letters and digits, "
            "a letter first, with - or _ between words, such as `my-bot`."
        )
    words = re.split("[_-]", name.lower())
    # The suffix keeps a bot called `json` or `class` from hiding a module or a keyword.
    words += [] if len(words) > 1 and words[-1] == "bot" else ["bot"]
    fields = {"name": name, "package": "_".join(words), "Class": "".join(map(str.title, words))}
    folder = parent / name
    with writing(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise SpiteError(f"{folder} already exists. Choose another name, or move it away.")
    for target, template in _FILES.items():
        text = Template((_TEMPLATES / template).read_text(encoding="utf-8")).substitute(fields)
        write_whole(folder / Template(target).substitute(fields), text.encode())
    return folder / fields["package"] / "__init__.py"
