"""How soon the live toy can copy: python -m benchmarks.toy"""

import time

import torch

from attention_lab.training.toy.learning import ToyRun
from attention_lab.training.toy.recording import described

from .timing import machine


def main() -> None:
    """As the server does it: on one thread, with each frame's maps. The last check is not part of the time."""
    torch.set_num_threads(1)
    print(machine())
    for seed in range(1, 4):
        started = time.perf_counter()
        run = ToyRun("copy", seed=seed)
        while not run.finished:
            run.advance()
            described(run, run.frames[-1:])
        seconds = time.perf_counter() - started
        print(
            f"Seed {seed}: {seconds:.1f} s for the whole run, then {run.accuracy(1000):.1%} of 1,000 unseen sequences"
        )


if __name__ == "__main__":
    main()
