import errno
import hashlib
import io
import json
import shutil
import signal
import subprocess
import sys
from itertools import product
from pathlib import Path
from random import Random

import pytest
import torch

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.model import decoding
from attention_lab.training import job, loop, replay, resuming
from attention_lab.training.folder import LOCK
from attention_lab.training.replay import Journal, read_replay
from attention_lab.training.settings import PRESETS, preset

MICRO = preset(16, 2, 1, 300, batch_tokens=120, rate=0.02, epochs=1, fewest_steps=6, most_steps=6)
NAMES, FEELINGS = ["Tom", "Anna", "Max", "Eva", "Ben"], {"likes": "mag", "hates": "hasst"}
THINGS = {"tea": "Tee", "milk": "Milch", "rain": "Regen", "snow": "Schnee"}
ROWS = [
    (f"{name} {feeling} {thing}.", f"{name} {FEELINGS[feeling]} {THINGS[thing]}.", feeling)
    for name, feeling, thing in product(NAMES, FEELINGS, THINGS)
]
TRANSLATOR = "translator pairs.tsv --save-every 2"
FILES = {"config.json", "model.safetensors", "tokenizer.model", "training-state.pt", "run.json", "replay.json"}


class Killed(BaseException):
    pass


def set_up(folder, patch):
    patch.chdir(folder)
    patch.setitem(PRESETS, "tiny", MICRO)
    # Plots and frames would take most of the time. tests/formats resumes a run with the real ones.
    patch.setattr(replay, "loss_curves", str)
    patch.setattr(replay, "standalone_html", str)
    patch.setattr(replay, "FRAME_SHARES", (0.6, 1))
    patch.setattr(replay, "SENTENCES", 1)
    # An untrained model never ends a translation.
    patch.setattr(decoding, "length_limit", lambda *_: 3)
    Path("pairs.tsv").write_text("en\tde\n" + "".join(f"{english}\t{german}\n" for english, german, _ in ROWS))
    Path("labels.csv").write_text("".join(f"{english},{label}\n" for english, _, label in ROWS))


def train(words, out="out"):
    return main(["train", "--device", "cpu", "--out", str(out), *words.split()])


def contents(folder="out"):
    return {path.name: path.is_dir() or path.read_bytes() for path in Path(folder).iterdir()}


def state(folder="out"):
    return torch.load(Path(folder, "training-state.pt"), weights_only=True)


def assert_same_run(folder, other):
    ours, theirs = state(folder), state(other)
    assert ours["step"] == theirs["step"] and torch.equal(ours["rng"], theirs["rng"])
    torch.testing.assert_close(ours["model"], theirs["model"], atol=0, rtol=0)
    assert read_replay(Path(folder)) == read_replay(Path(other))
    assert contents(folder)["run.json"] == contents(other)["run.json"]
    assert set(contents(folder)) == set(contents(other))


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    set_up(tmp_path, monkeypatch)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    with pytest.MonkeyPatch.context() as patch:
        set_up(folder, patch)
        assert train(TRANSLATOR) == 0
    return folder / "out"


@pytest.fixture
def finished(unbroken):
    return shutil.copytree(unbroken, Path("out"))


def signal_at(patch, step, *numbers):
    record = Journal.note

    def record_and_signal(self, done, loss):
        record(self, done, loss)
        for number in numbers if done == step else ():
            signal.raise_signal(number)

    patch.setattr(Journal, "note", record_and_signal)


def test_a_run_leaves_a_model_that_opens_with_its_losses_and_replay(unbroken):
    assert set(contents(unbroken)) == {*FILES, "loss.html"}
    model, recorded = lab.load(unbroken, "cpu"), read_replay(unbroken)
    assert model.config.languages == ("en", "de") and model.config.dropout == 0.1
    assert [point["step"] for point in recorded["training"]] == [1, 2, 3, 4, 5, 6]
    assert [point["step"] for point in recorded["validation"]] == [2, 4, 6]
    assert recorded["validation"][-1]["loss"] < recorded["validation"][0]["loss"]
    assert (recorded["frames"][0]["step"], recorded["frames"][-1]["step"]) == (0, 6)


def test_a_classifier_learns_and_is_scored_on_texts_that_it_has_not_seen(capsys):
    Path("valid.csv").write_text("Tom likes Anna.,Likes\nMax hates Eva.,hates\n")
    assert train("classifier labels.csv --valid valid.csv --steps 40 --batch-tokens 200 --dropout 0") == 0
    out, err = capsys.readouterr()
    assert "Labels: hates (20), likes (20)." in out and "Accuracy 100.0%" in out
    assert "step 40/40, 00:00 left" in err
    assert lab.load("out", "cpu").run("Ben hates rain.").output == "hates"


def test_parallel_files_are_trained_on_without_their_over_long_rows(capsys):
    Path("a.txt").write_text("Tom likes tea.\n" + "Tom likes milk. " * 40)
    Path("b.txt").write_text("Tom mag Tee.\nTom mag Milch.\n")
    assert train("translator a.txt b.txt --steps 1 --optimiser adamw --precision bfloat16", out="translator") == 0
    out = capsys.readouterr().out
    assert "Training examples: 1. Left out for being over the limit of 100 tokens: 1." in out
    assert "in bfloat16" in out and "of adamw" in out and "nothing is validated" in out
    assert out.endswith("attention-lab --model ./translator\n")


def test_a_stray_label_is_pointed_out_even_where_the_output_cannot_spell_it(monkeypatch):
    Path("labels.csv").write_text(Path("labels.csv").read_text() + "In all,Σ\nHm.,#N/A\nOh.,#N/A\nAh.,#N/A\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252", write_through=True))
    assert train("classifier labels.csv --steps 1") == 0
    assert rb"may be typing mistakes: \u03a3." in written.getvalue()
    assert b"look like missing values: #N/A." in written.getvalue()


def test_another_seed_gives_another_run(unbroken):
    assert train(f"{TRANSLATOR} --seed 1") == 0
    assert read_replay(Path("out"))["training"] != read_replay(unbroken)["training"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_request_to_stop_loses_nothing(unbroken, monkeypatch, capsys, number):
    handler = signal.getsignal(number)
    with monkeypatch.context() as patch:
        signal_at(patch, 2, number)
        assert train(TRANSLATOR) == 130
    assert state()["step"] == 3 and "saved at step 3 of 6" in capsys.readouterr().err
    assert signal.getsignal(number) == handler
    assert train(f"{TRANSLATOR} --resume") == 0
    assert_same_run("out", unbroken)


def test_a_second_ctrl_c_stops_at_once_and_keeps_the_last_save(unbroken, monkeypatch):
    with monkeypatch.context() as patch:
        signal_at(patch, 3, signal.SIGINT, signal.SIGINT)
        assert train(TRANSLATOR) == 130
    assert state()["step"] == 2
    assert train(f"{TRANSLATOR} --resume") == 0
    assert_same_run("out", unbroken)


@pytest.mark.parametrize(
    ("name", "count"), [(".saved", 1), (".saved", 2), ("config.json", 3), ("training-state.pt", 1), ("run.json", 2)]
)
def test_a_kill_inside_a_save_loses_only_the_work_since_the_last(unbroken, monkeypatch, name, count):
    rename, renamed = Path.replace, []

    def die_before_renaming(old, path):
        renamed.append(path.name)
        if renamed.count(name) == count and not Path("left").exists():
            # A killed process tidies nothing up, so the folder is taken as it is now.
            shutil.copytree("out", "left")
            raise Killed
        return rename(old, path)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", die_before_renaming)
        train(TRANSLATOR)
    assert train(f"{TRANSLATOR} --resume", out="left") == 0
    assert_same_run("left", unbroken)


def fill_disk_at(patch, step):
    """From that step on, no state fits on the disk."""

    def save_state(path, done, *rest):
        if done >= step:
            raise OSError(errno.ENOSPC, "No space left on device")
        resuming.save_state(path, done, *rest)

    patch.setattr(loop, "save_state", save_state)


def test_a_full_disk_gets_a_message_and_keeps_the_last_save(unbroken, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        fill_disk_at(patch, 4)
        assert train(TRANSLATOR) == 2
    assert "out cannot be written: No space left on device. The last save is intact" in capsys.readouterr().err
    assert state()["step"] == 2 and set(contents()) == {*FILES, "loss.html"}
    assert train(f"{TRANSLATOR} --resume") == 0
    assert_same_run("out", unbroken)


def test_overwriting_keeps_the_old_model_until_the_new_one_is_saved(finished, monkeypatch, capsys):
    before = contents()
    fill_disk_at(monkeypatch, 1)
    assert train("classifier labels.csv --overwrite --steps 1") == 2
    assert "Nothing in it has changed" in capsys.readouterr().err and contents() == before


def test_stopping_just_after_overwrite_keeps_the_old_model(finished, monkeypatch, capsys):
    before = contents()
    signal_at(monkeypatch, 1, signal.SIGINT)
    assert train("classifier labels.csv --overwrite") == 130
    assert "out is as it was" in capsys.readouterr().err and contents() == before


def test_the_folder_keeps_the_best_model_and_resumes_from_the_last(unbroken, monkeypatch, capsys):
    steps, record = {}, Journal.note

    def worse_after_step_2(self, done, loss):
        steps[done] = {name: each.half().float() for name, each in self.learner.model.state_dict().items()}
        monkeypatch.setattr(replay, "mean_loss", lambda *_: {2: 1.0, 4: 3.0, 6: 2.0}[done])
        record(self, done, loss)

    monkeypatch.setattr(Journal, "note", worse_after_step_2)
    with monkeypatch.context() as patch:
        signal_at(patch, 2, signal.SIGINT)
        assert train(TRANSLATOR) == 130
    assert train(f"{TRANSLATOR} --resume") == 0
    torch.testing.assert_close(lab.load("out", "cpu").model.state_dict(), steps[2], atol=0, rtol=0)
    torch.testing.assert_close(state()["model"], state(unbroken)["model"], atol=0, rtol=0)
    out = capsys.readouterr().out
    assert "lowest at step 2" in out and "loss 1.000" in out


def test_a_run_that_recorded_no_best_keeps_its_model_until_a_better_one_comes(finished, monkeypatch):
    recorded, weights = json.loads(contents()["run.json"]), contents()["model.safetensors"]
    del recorded["best"]
    Path("out/run.json").write_text(json.dumps(recorded))
    losses = iter([1.0, 2.0])
    monkeypatch.setattr(replay, "mean_loss", lambda *_: next(losses))
    assert train(f"{TRANSLATOR} --resume --steps 8") == 0
    assert state()["step"] == 8 and contents()["model.safetensors"] == weights


def test_a_resumed_run_keeps_its_length_unless_given_another(monkeypatch):
    with monkeypatch.context() as patch:
        signal_at(patch, 1, signal.SIGINT)
        train(f"{TRANSLATOR} --steps 3")
    assert train(f"{TRANSLATOR} --resume") == 0 and state()["step"] == 3
    assert train(f"{TRANSLATOR} --resume --steps 4") == 0 and state()["step"] == 4


def test_a_run_from_another_model_leaves_it_alone_and_resumes_without_it(finished):
    before = contents()
    assert train("classifier labels.csv --from out --steps 1", out="tuned") == 0
    assert contents() == before and contents("tuned")["tokenizer.model"] == before["tokenizer.model"]
    shutil.rmtree("out")
    assert train("classifier labels.csv --from out --steps 2 --resume", out="tuned") == 0
    assert state("tuned")["step"] == 2 and lab.load("tuned", "cpu").config.labels == ("hates", "likes")


@pytest.mark.parametrize(
    ("words", "deleted", "message"),
    [
        (TRANSLATOR, None, "already holds a training run"),
        (TRANSLATOR, "run.json", "already holds a model"),
        (f"{TRANSLATOR} --resume", "run.json", "already holds a model"),
        (f"{TRANSLATOR} --resume", "training-state.pt", "cannot be resumed"),
        (f"{TRANSLATOR} --resume --seed 1", None, "started with --seed 0"),
        (f"{TRANSLATOR} --resume --columns de en", None, "started on other data"),
        (f"{TRANSLATOR} --overwrite --from out", None, "the same folder"),
        ("translator missing.tsv --overwrite", None, "missing.tsv cannot be read"),
    ],
)
def test_a_model_is_never_overwritten_unasked_or_for_nothing(finished, capsys, words, deleted, message):
    if deleted:
        (finished / deleted).unlink()
    before = contents()
    assert train(words) == 2
    assert message in capsys.readouterr().err
    assert contents() == before


def test_overwriting_replaces_the_model_and_keeps_the_users_other_files(finished):
    Path("out/notes.txt").write_text("mine")
    Path("out/tokenizer.json").write_text("a Hugging Face model's")
    assert train("classifier labels.csv --overwrite --steps 1") == 0
    assert "tokenizer.json" not in contents()
    assert state()["step"] == 1 and not lab.load("out", "cpu").translates
    assert contents()["notes.txt"] == b"mine" and json.loads(contents()["run.json"])["task"] == "classifier"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{TRANSLATOR} --steps 0", "--steps"),
        (f"{TRANSLATOR} --rate nan", "--rate"),
        (f"{TRANSLATOR} --languages English German", "two codes"),
        (f"{TRANSLATOR} --from elsewhere --preset base", "--preset cannot go with --from"),
        (f"{TRANSLATOR} --from ./elsewhere", "no model './elsewhere'"),
        ("classifier labels.csv --valid pairs.tsv", "line 2: the model has no label"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(capsys, words, message):
    assert train(words, out="out/inner") == 2
    assert message in capsys.readouterr().err
    assert not Path("out").exists()


def test_a_second_run_is_refused_while_the_first_has_the_folder(unbroken, monkeypatch, capsys):
    record, statuses = Journal.note, []

    def record_and_start_another(self, done, loss):
        record(self, done, loss)
        if done in (1, 3):
            statuses.extend(train(f"{TRANSLATOR} {flag}") for flag in ("", "--overwrite", "--resume"))

    monkeypatch.setattr(Journal, "note", record_and_start_another)
    assert (train(TRANSLATOR), statuses) == (0, [2] * 6)
    assert capsys.readouterr().err.count("Another run is training in out") == 6
    assert_same_run("out", unbroken)


def test_a_second_run_is_refused_while_the_first_is_still_reading_its_data(monkeypatch, capsys):
    read, statuses = job.read_corpus, []
    monkeypatch.setattr(job, "read_corpus", lambda *given: statuses.append(train(TRANSLATOR)) or read(*given))
    assert (train(f"{TRANSLATOR} --steps 1"), statuses) == (0, [2])
    assert "Another run is training in out" in capsys.readouterr().err


@pytest.mark.parametrize(("out", "message"), [("pairs.tsv", "is a file"), ("pairs.tsv/out", "cannot be written")])
def test_a_folder_that_cannot_be_made_is_refused_before_the_data_is_read(capsys, out, message):
    assert train("translator missing.tsv", out=out) == 2
    assert message in capsys.readouterr().err


def test_a_process_that_was_killed_leaves_the_folder_free(finished):
    hold = "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, finished / LOCK], **pipes) as other:
        other.stdout.readline()
        refused = train(f"{TRANSLATOR} --resume --steps 7")
        other.kill()
    assert refused == 2 and (finished / LOCK).exists()
    assert train(f"{TRANSLATOR} --resume --steps 7") == 0
    assert state()["step"] == 7 and LOCK not in contents()


def test_the_datas_digest_is_that_of_version_1(unbroken):
    pairs = [row[:2] for row in ROWS]
    held = Random(0).sample(sorted(pairs), 2)
    parts = [[pair for pair in pairs if (pair in held) == valid] for valid in (False, True)]
    assert json.loads(contents(unbroken)["run.json"])["data"] == hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def test_a_run_that_knew_no_languages_resumes_from_files_that_are_named_for_them(capsys):
    for side, names in enumerate([("a", "train.en"), ("b", "train.de")]):
        for name in names:
            Path(name).write_text("".join(f"{row[side]}\n" for row in ROWS))
    assert train("translator a b --steps 1") == 0
    assert train("translator train.en train.de --steps 2 --resume") == 0 and state()["step"] == 2
    assert "The direction is en to de. For the other way, add --languages de en" in capsys.readouterr().out


@pytest.mark.parametrize("words", ["translator pairs.tsv --max-length 16", "classifier labels.csv --max-length 8"])
def test_a_short_models_replay_has_sentences_that_it_can_run(monkeypatch, capsys, words):
    monkeypatch.setattr(replay, "SENTENCES", 3)
    Path("long.csv").write_text("Tom likes tea and milk and rain and snow. " * 3 + ",likes\n")
    assert train(f"{words} --steps 1 --valid long.csv") == 0
    assert ("Validation examples: 0. Left out" in capsys.readouterr().out) == words.startswith("translator")
    model, sentences = lab.load("out", "cpu"), read_replay(Path("out"))["probes"]
    assert len(sentences) == (3 if model.translates else 1)
    for each in sentences:
        run = model.run(each["source"], **{"target": each["answer"]} if model.translates else {})
        assert 2 < len(run.source) <= model.config.max_length


def test_each_stage_before_the_first_step_is_shown_for_a_large_corpus(monkeypatch, capsys):
    monkeypatch.setattr("attention_lab.progress.WORTH_SHOWING", 30)
    assert train(f"{TRANSLATOR} --steps 1") == 0
    err = capsys.readouterr().err
    stages = ["Reading pairs.tsv: 100%", "Checking", "Learning the tokenizer", "into tokens: 100%", "step 1/1"]
    assert sorted(stages, key=err.index) == stages


def test_a_classifier_trains_on_a_folder_for_each_label_and_is_scored_on_a_file_for_each(capsys):
    for number, (text, _, label) in enumerate(ROWS):
        Path("data", label).mkdir(parents=True, exist_ok=True)
        Path("data", label, f"{number}.txt").write_text(text)
        Path(f"test.{label}").write_text(text)
    assert train("classifier data --steps 1", out="data/model") == 0
    assert train("classifier data --steps 2 --resume", out="data/model") == 0
    assert main(["evaluate", "--model", "data/model", "test.*"]) == 0
    assert lab.load("data/model", "cpu").config.labels == ("hates", "likes")
    assert "\nExamples: 2." in capsys.readouterr().out
