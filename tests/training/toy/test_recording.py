import sys

import pytest

from attention_lab.training.toy import recording


@pytest.mark.parametrize("argument", ["--help", "reverse"])
def test_asking_for_help_or_a_stray_argument_records_nothing(argument, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(recording, "FOLDER", tmp_path)
    monkeypatch.setattr(sys, "argv", ["recording", argument])
    with pytest.raises(SystemExit):
        recording.main()
    assert "usage" in "".join(capsys.readouterr()) and not any(tmp_path.iterdir())
