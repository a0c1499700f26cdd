"""What `lab.diagnose` finds in the host's own model. A model from a file is built again after each save."""

from typing import Annotated, ClassVar

from pydantic import AliasPath, BaseModel, BeforeValidator, Field
from typing_extensions import TypedDict

from attention_lab.diagnosis.checks import diagnose
from attention_lab.diagnosis.findings import Diagnosis
from attention_lab.locales import say
from attention_lab.payloads.packing import FieldsOf, Payload
from attention_lab.ui.scene import ModelRequest
from attention_lab.ui.serving.host import Host


class FindingsRequest(ModelRequest):
    lane: ClassVar[str] = "files"
    """Work in this lane is never stopped half-way, which would lose a save."""


class ShownGrid(BaseModel, from_attributes=True):
    caption: str
    rows: list[str]
    columns: list[str]
    cells: list[list[float | None]]
    shades: list[list[float]]
    marked: list[list[bool]]


class ShownFinding(BaseModel, from_attributes=True):
    """A Finding, with its words in the visitor's language."""

    name: str
    message: str
    evidence: str
    lesson: str
    line: Annotated[str, BeforeValidator(str)] | None
    code: str = Field("", validation_alias=AliasPath("line", "code"))
    picture: ShownGrid | None


class Findings(TypedDict):
    findings: list[Annotated[Payload, FieldsOf(ShownFinding)]]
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
        "findings": [ShownFinding.model_validate(each).model_dump() for each in found],
        "notes": found.notes if found else [found.summary, *found.notes],
        "builds": file.builds if file else None,
        "old": say("diagnosis.old", error=file.error) if file and file.error else None,
    }
