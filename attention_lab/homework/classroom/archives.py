"""Unpacks a ZIP file as the systems that make them really write it."""

import re
import shutil
import zipfile
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from attention_lab.model import InputError

from ..messages import message

MOST_UNPACKED_GB = 4
LONGEST_NAME = 200
"""In bytes. A file system takes 255, and a Cyrillic letter is two."""
UTF8_FLAG = 0x800


def unpack(path: Path, folder: Path, shown: Path) -> dict[Path, str]:
    """Unpack it into `folder`, and return the trouble with each file that had any. Such a file stops no other."""
    try:
        folder.mkdir()
        archive = zipfile.ZipFile(path)
    except Exception as error:  # Each kind of damage, and each compression method, has an error of its own.
        raise InputError(message("cannot_unpack", path=shown, reason=error)) from error
    troubles = {}
    with archive:
        if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_GB * 10**9:
            raise InputError(message("zip_too_large", path=shown, limit=MOST_UNPACKED_GB))
        for member in archive.infolist():
            name, readable = _name_of(member)
            target = folder.joinpath(*(_fitted(part) for part in re.split(r"[/\\]", name) if part.strip(". ")))
            if not readable:
                troubles[target] = message("name_not_utf8", path=shown / target.relative_to(folder))
            try:
                _extract(archive, member, target, is_folder=name.endswith(("/", "\\")))
            except Exception as error:
                troubles[target] = message("cannot_unpack", path=shown / name, reason=getattr(error, "strerror", error))
    return troubles


def _name_of(member: zipfile.ZipInfo) -> tuple[str, bool]:
    """Return its name, and whether that is UTF-8. Other bytes are spelled out, so that two names stay two."""
    if member.flag_bits & UTF8_FLAG:
        return member.filename, True
    # macOS and `zip` write UTF-8 without saying so.
    raw = member.filename.encode("cp437", "replace")
    try:
        return raw.decode(), True
    except UnicodeDecodeError:
        return quote(raw, safe="/\\ ,()"), False


def _fitted(part: str) -> str:
    """Return a name that any file system takes, with the same start and the same suffix."""
    part = re.sub(r'[<>:"|?*\x00-\x1f]', lambda found: quote(found[0]), part.strip())
    if len(raw := part.encode()) <= LONGEST_NAME:
        return part
    return f"{raw[:120].decode(errors='ignore')}…{sha256(raw).hexdigest()[:4]}…{raw[-60:].decode(errors='ignore')}"


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, is_folder: bool) -> None:
    """A second file of the same name is refused. A damaged one is left empty, so that half of it is not marked."""
    (target if is_folder else target.parent).mkdir(parents=True, exist_ok=True)
    if not is_folder:
        with target.open("xb") as file:
            try:
                with archive.open(member) as packed:
                    shutil.copyfileobj(packed, file)
            except Exception:
                file.truncate(0)
                raise
