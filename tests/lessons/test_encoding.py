import pytest

from attention_lab.lessons.reading import read_lessons
from attention_lab.model import InputError


def test_a_lesson_saved_as_windows_1251_is_told_to_use_utf_8(tmp_path):
    (tmp_path / "mine.json").write_text('{"format_version": 2,\n"title": "Увага"}', "cp1251")
    with pytest.raises(InputError, match=r"mine\.json, line 2: this is not UTF-8"):
        read_lessons(tmp_path)
