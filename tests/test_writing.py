import errno
import os
import sys

import pytest

from attention_lab import InputError
from attention_lab.writing import write_file


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_file_is_replaced_only_when_told_to_and_its_neighbours_never(tmp_path):
    (tmp_path / "a.partial").write_bytes(b"mine")
    write_file(tmp_path / "a", b"old")
    with pytest.raises(InputError, match="--overwrite"):
        write_file(tmp_path / "a", b"new")
    assert contents(tmp_path) == {"a": b"old", "a.partial": b"mine"}
    write_file(tmp_path / "a", b"new", overwrite=True)
    assert contents(tmp_path) == {"a": b"new", "a.partial": b"mine"}


def test_a_file_that_appears_during_the_write_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "a").write_bytes(b"theirs"))
    with pytest.raises(InputError, match="exists"):
        write_file(tmp_path / "a", b"ours")
    assert contents(tmp_path) == {"a": b"theirs"}


@pytest.mark.parametrize("name", ["old", "new"])
def test_a_full_disk_changes_nothing(tmp_path, monkeypatch, name):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_file(tmp_path / "old", b"old")
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(InputError, match="No space left"):
        write_file(tmp_path / name, b"new", overwrite=True)
    assert contents(tmp_path) == {"old": b"old"}


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and permissions")
def test_a_replaced_file_stays_private_and_a_link_stays_a_link(tmp_path):
    real = tmp_path / ("я" * 127)
    real.touch(0o600)
    (tmp_path / "link").symlink_to(real)
    write_file(tmp_path / "link", b"new", overwrite=True)
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600) and (tmp_path / "link").is_symlink()


@pytest.mark.parametrize(("name", "cause"), [(".", "not a file"), ("no/a", "no folder"), ("a" * 300, "too long")])
def test_a_path_that_cannot_be_written_gets_its_cause(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_file(tmp_path / name, b"new", overwrite=True)
    assert not contents(tmp_path)
