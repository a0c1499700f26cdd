"""A translator's answers and attention at points in its training. They cannot be had afterwards."""

import base64
import copy
import json
from pathlib import Path
from typing import Any

from attention_lab.model import Tokenizer, Translator, write_atomically
from attention_lab.runners.runner import Runner

from .corpus import Pair

REPLAY, REPLAY_VERSION = "replay.json", 1


def record_frame(folder: Path, step: int, model: Translator, tokenizer: Tokenizer, probes: list[Pair]) -> None:
    """Adds a frame to the folder's replay.json, in place of any that a stopped run left from this step on.

    The maps follow each probe's reference translation, so that their rows mean the same in every frame.
    """
    # A Runner freezes the model that it is given.
    runner = Runner(copy.deepcopy(model), tokenizer)
    frame: dict[str, Any] = {"step": step, "probes": []}
    described = []
    for source, reference in probes:
        run = runner.run(source, target=reference)
        cross = run.attention["cross"]
        described.append(
            {"source": source, "target": reference, "keys": cross.key_tokens, "queries": cross.query_tokens}
        )
        weights = {
            kind: {
                "shape": each.weights.shape,
                "float16": base64.b64encode(each.weights.astype("<f2").tobytes()).decode(),
            }
            for kind, each in run.attention.items()
        }
        frame["probes"].append({"translation": runner.run(source).output, "weights": weights})
    path = folder / REPLAY
    earlier = json.loads(path.read_bytes())["frames"] if step and path.exists() else []
    frames = [*(each for each in earlier if each["step"] < step), frame]
    write_atomically(
        path, json.dumps({"format_version": REPLAY_VERSION, "probes": described, "frames": frames}).encode()
    )
