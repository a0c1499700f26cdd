"""What is known of the user's files before they are read."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FileLayout:
    """What is left out is worked out from the files, or refused if they do not settle it."""

    labelled: bool = False
    """Whether a text's answer is a label, and not a translation."""
    separator: str | None = None
    header: bool | None = None
    columns: Sequence[str] = ()
    skip_bad_rows: bool = False
    languages: Sequence[str] = ()
    """Where a header or the files' names have both, they choose the columns and the direction."""
    labels: Sequence[str] = ()
    """If there are any, a row with another label is a bad row."""
    by_file: bool | None = None
    """Whether each file holds the texts of one label, and is named for it."""
    in_step: bool = False
    """Whether the user vouches that the lines of two files go together, however their lengths look."""
