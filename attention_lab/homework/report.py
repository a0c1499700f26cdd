"""What the checker found, and how it is printed."""

import textwrap
from dataclasses import dataclass

from .messages import message

STATUSES = {(): "right", ("unfinished",): "todo", ("untrained",): "todo", ("pre_norm",): "variant"}
INDENT, WIDTH = " " * 11, 110


class Mistake(Exception):
    """Ends the check of one part. Each key names a message."""

    def __init__(self, *keys: str, **values: object) -> None:
        super().__init__("\n".join(message(key, **values) for key in keys))
        self.keys = keys


@dataclass(frozen=True)
class Finding:
    part: str
    keys: tuple[str, ...] = ()
    text: str = ""

    @property
    def status(self) -> str:
        return STATUSES.get(self.keys, "wrong")


@dataclass(frozen=True)
class Report:
    title: str
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return not any(finding.keys for finding in self.findings)

    def __str__(self) -> str:
        lines, told = [self.title], dict[str, str]()
        for finding in self.findings:
            part = message(f"part.{finding.part}")
            lines.append(f"  {message(f'status.{finding.status}'):<9}{part}")
            text = message("same_as", part=told[finding.text]) if finding.text in told else finding.text
            lines += [INDENT + row for line in text.splitlines() for row in _wrap(line)]
            if finding.text:
                told.setdefault(finding.text, part)
        right = sum(not finding.keys for finding in self.findings)
        summary = message("all_right") if self.passed else message("summary", right=right, parts=len(self.findings))
        return "\n".join([*lines, summary])


def _wrap(line: str) -> list[str]:
    return textwrap.wrap(line, WIDTH - len(INDENT), break_long_words=False, break_on_hyphens=False)
