"""Reads a stored file only if this release knows its `format_version`. docs/formats.md lists the formats."""

import json
from pathlib import Path
from typing import Any

from attention_lab.locales import say
from attention_lab.model import CheckpointError


def of_version(content: dict[str, Any], known: int, path: Path) -> dict[str, Any]:
    """Return what was read from `path`, or refuse it if it has another version."""
    if (version := content.get("format_version")) != known:
        raise CheckpointError(say("error.version", path=path, version=version, known=known))
    return content


def read_versioned(path: Path, known: int) -> dict[str, Any]:
    """Return the object in a JSON file of that version."""
    try:
        content = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise CheckpointError(say("error.unreadable", path=path, reason=error)) from error
    return of_version(content, known, path)
