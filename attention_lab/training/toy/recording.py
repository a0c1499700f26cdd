"""Toy runs as JSON, and the recorded ones that ship: python -m attention_lab.training.toy.recording"""

import gzip
import json
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from attention_lab.locales import say
from attention_lab.model import InputError, write_atomically
from attention_lab.payloads.packing import pack_flags
from attention_lab.training.replay import pack_half

from .learning import Frame, ToyRun
from .tasks import LABELS, TASKS, tokens
from .variants import HEALTHY, VARIANTS

FOLDER = Path(__file__).with_name("recorded")
RECORDING_VERSION = 1
BUGS_TASK = "reverse"
"""It needs positions and every kind of attention, so each bug has something to break."""
RECORDED = [*((task, HEALTHY) for task in TASKS), *((BUGS_TASK, variant) for variant in VARIANTS)]


def described(run: ToyRun, frames: Sequence[Frame]) -> dict[str, Any]:
    looks, answer = [run.look(frame) for frame in frames], run.solve(run.example)
    source, target = ([LABELS[token] for token in row] for row in tokens([run.example, answer]).tolist())
    return {
        "finished": run.finished,
        "source": source,
        "target": target,
        "answer": [str(digit) for digit in answer],
        "masks": {kind: pack_flags(mask) for kind, mask in looks[0].masks.items()},
        "frames": [
            {
                "step": frame.step,
                "loss": round(frame.loss, 6),
                "accuracy": frame.accuracy,
                "output": look.output,
                # Three decimals are all that the page prints, and a recording is then a third of the size.
                "weights": {kind: pack_half(weights.round(3)) for kind, weights in look.maps.items()},
            }
            for frame, look in zip(frames, looks, strict=True)
        ],
    }


def _path(task: str, variant: str) -> Path:
    return FOLDER / f"{task}-{variant}.json.gz"


def read_recording(task: str, variant: str = HEALTHY) -> dict[str, Any]:
    if (task, variant) not in RECORDED:
        raise InputError(say("error.not_recorded"))
    return json.loads(gzip.decompress(_path(task, variant).read_bytes()))


def main() -> None:
    ArgumentParser(description=say("cli.recording", folder=FOLDER)).parse_args()
    torch.set_num_threads(1)
    FOLDER.mkdir(exist_ok=True)
    for task, variant in RECORDED:
        run = ToyRun(task, variant)
        while not run.finished:
            run.advance()
        content = json.dumps({"format_version": RECORDING_VERSION, **described(run, run.frames)})
        write_atomically(_path(task, variant), gzip.compress(content.encode(), mtime=0))
        print(f"{task}, {variant}: loss {run.frames[-1].loss:.4f}, {run.frames[-1].accuracy:.1%} exact", flush=True)


if __name__ == "__main__":
    main()
