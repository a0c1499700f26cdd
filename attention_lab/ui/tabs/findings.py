"""What `lab.diagnose` finds in the host's own model. A model from a file is built again after each save."""

from typing import ClassVar

from typing_extensions import TypedDict

from attention_lab.diagnosis.checks import diagnose
from attention_lab.diagnosis.findings import Diagnosis, Finding
from attention_lab.locales import say
from attention_lab.ui.scene import ModelRequest
from attention_lab.ui.serving.host import Host


class FindingsRequest(ModelRequest):
    lane: ClassVar[str] = "files"
    """Work in this lane is never stopped half-way, which would lose a save."""


class ShownGrid(TypedDict):
    caption: str
    rows: list[str]
    columns: list[str]
    cells: list[list[float | None]]
    shades: list[list[float]]
    marked: list[list[bool]]


class ShownFinding(TypedDict):
    name: str
    message: str
    evidence: str
    lesson: str
    line: str | None
    code: str
    picture: ShownGrid | None


class Findings(TypedDict):
    findings: list[ShownFinding]
    notes: list[str]
    builds: int | None
    """How many models its file has given so far. None if it has no file."""
    old: str | None
    """Why the latest save gave none."""


def findings(host: Host, request: FindingsRequest) -> Findings:
    host.models.refresh()
    file = host.models.files.get(request.model)
    found: Diagnosis = host.measured(diagnose, request.model)
    return {
        "findings": [_shown(each) for each in found],
        "notes": found.notes if found else [found.summary, *found.notes],
        "builds": file.builds if file else None,
        "old": say("diagnosis.old", error=file.error) if file and file.error else None,
    }


def _shown(finding: Finding) -> ShownFinding:
    picture: ShownGrid | None = None
    if grid := finding.picture:
        picture = {
            "caption": grid.caption,
            "rows": grid.rows,
            "columns": list(grid.columns),
            "cells": [list(row) for row in grid.cells],
            "shades": grid.shades,
            "marked": [list(row) for row in grid.marked],
        }
    return {
        "name": finding.name,
        "message": finding.message,
        "evidence": finding.evidence,
        "lesson": finding.lesson,
        "line": str(finding.line) if finding.line else None,
        "code": finding.line.code if finding.line else "",
        "picture": picture,
    }
