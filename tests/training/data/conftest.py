from pathlib import Path

import pytest

from attention_lab.training.data.corpus import read_corpus
from attention_lab.training.data.layout import FileLayout


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Writes the texts as the files a, b and c, or as `files` names them. Reads them all, or those that are `given`."""
    monkeypatch.chdir(tmp_path)

    def read(*texts, files=None, given=None, **layout):
        files = files or dict(zip("abc", texts, strict=False))
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_corpus([Path(name) for name in given or files], FileLayout(**layout))

    return read
