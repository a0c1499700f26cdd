"""Tells from its name whose a file or a folder is."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from ..exercises import IN_FILE_NAME

PLATFORMS = {
    "Moodle": r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(file|onlinetext)_?(?P<file>.*)",
    "Blackboard": r"[^_]*_(?P<name>(?P<id>.+?))_attempt_\d{4}(-\d\d){5}_?(?P<file>.*)",
    "Brightspace": r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- [^-]*\d[^-]*( - (?P<file>.*))?",
    "Canvas": r"(?P<name>.+?)_((LATE|late)_)?(?P<id>\d{3,})_(\d{3,}_(?P<file>.+)|(text|link)\.html)",
}
COPY = r"(-\d{1,2}| ?\(\d+\))$"
"""What a platform or a browser adds to the name of a second copy."""
EXERCISE = re.compile(
    "|".join([*(each.pattern for each in IN_FILE_NAME.values()), r"(?<![^\W_])ex(ercise)?[ _-]?[1-8](?!\d)"]),
    re.IGNORECASE,
)
COMMON = re.compile(
    r"(^|[ _-]+)(my[ _-]*)?((?-i:my)|(?<! )blocks?|models?|transformers?|attention|layers?|modules?|encoder|decoder"
    r"|embeddings?|masks?|gpt|multi_?head|positional|encoding|feed_?forward|train|tests?|valid|main|utils?|helpers?"
    r"|config|data(set)?s?|src|notebooks?|checkpoints?|untitled|homework|hw|solution|readme|index|requirements|license"
    r"|init|deu|aclimdb|reviews|reviewer|translator|marks|mistakes|unchecked|venv)\d*_*$",
    re.IGNORECASE,
)
"""The words at the end of a name that say what a file is, and not whose. My and Block are people's names too."""


@dataclass(unsafe_hash=True)
class Owner:
    name: str = field(compare=False)
    id: str = ""
    """The platform's. It tells two students of one name apart."""
    key: str = field(init=False)
    """One student may name a file "Ann Lee" and the next "ann_lee"."""

    def __post_init__(self) -> None:
        self.key = re.sub(r"[ _-]+", " ", self.name).casefold()


def named_by_platform(path: Path) -> tuple[Owner, str] | None:
    """Return the student, and the name that they gave the file."""
    for pattern in PLATFORMS.values():
        if found := re.fullmatch(pattern, _name(path)):
            return Owner(found["name"].strip(), found["id"]), found["file"] or ""
    return None


def owner_of(path: Path, inside: bool = False) -> Owner:
    """A folder has its student's name. A loose file has it beside the exercise's, or else lies in their folder.

    `inside` is for an entry of the folder that is being marked, where a folder such as src/ is nobody's name.
    """
    if named := named_by_platform(path):
        return named[0]
    if path.is_dir() and not (inside and COMMON.fullmatch(_name(path))):
        return Owner(_name(path))
    stem = Path(_name(path)).stem.removesuffix(".py").removesuffix(".tar")
    rest = EXERCISE.sub("", re.sub(COPY, "", stem)) if EXERCISE.search(stem) else stem
    while COMMON.search(rest := rest.strip(" _-.")):
        rest = COMMON.sub("", rest)
    return Owner(rest) if rest else home_of(path)


def home_of(path: Path) -> Owner:
    """Return the owner of the folder that it lies in. A folder such as ex2/ is nobody's name."""
    folder = path.absolute().parent
    return Owner(_name(folder.parent if EXERCISE.fullmatch(folder.name) else folder))


def own_name(path: Path) -> str:
    """Return the name that the student gave a file, without what the platform or they added to say whose it is."""
    if named := named_by_platform(path):
        name = Path(named[1] or path.name)
        return re.sub(COPY, "", name.stem) + name.suffix
    rest = _name(path).removeprefix(owner_of(path).name).lstrip(" _-")
    return rest if rest != _name(path).lstrip(" _-") and not rest.startswith(".") else path.name


def _name(path: Path) -> str:
    # macOS stores "й" as two characters.
    return normalize("NFC", path.resolve().name if path.name in ("", "..") else path.name)
