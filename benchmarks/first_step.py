"""The time and memory that `train` takes to reach its first step: python -m benchmarks.first_step --pairs 1600000"""

import argparse
import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from attention_lab.training.job import Job
from attention_lab.training.settings import Settings

from .timing import machine

WORDS, AT_ONCE = 20_000, 10_000
SIDES = ("bcdfghlmnprstwy", "aeiou"), ("bdfghklmnrstwzß", "aeiuäöü")


def made_up_words(consonants: str, vowels: str, rng: np.random.Generator) -> list[str]:
    """The commonest first, and those are the shortest."""
    syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
    return ["".join(rng.choice(syllables, 1 + (rank > 20) + (rank > 400) + (rank > 5000))) for rank in range(WORDS)]


def write_pairs(path: Path, count: int) -> None:
    """Sentences of 3 to 12 words with Zipf's frequencies, translated word by word."""
    rng = np.random.default_rng(0)
    languages = [made_up_words(*side, rng) for side in SIDES]
    shares = 1 / np.arange(1, WORDS + 1)
    with path.open("w", encoding="utf-8") as file:
        for done in range(0, count, AT_ONCE):
            ranks = rng.choice(WORDS, (min(AT_ONCE, count - done), 12), p=shares / shares.sum()).tolist()
            for row, length in zip(ranks, rng.integers(3, 13, len(ranks)).tolist(), strict=True):
                source, target = (" ".join([words[rank] for rank in row[:length]]) for words in languages)
                file.write(f"{source}.\t{target}.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1_600_000)
    count = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as scratch:
        write_pairs(data := Path(scratch, "pairs.tsv"), count)
        started, used = time.perf_counter(), time.process_time()
        job = Job(Settings(task="translator"), [data], Path(scratch, "out"), device="cpu")
        with closing(job.train()) as steps:
            loss = next(steps).loss
        seconds, used = time.perf_counter() - started, time.process_time() - used
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(machine())
        print(f"{count:,} pairs ({data.stat().st_size / 1e6:.0f} MB), first loss {loss:.6f}")
        print(f"To the first step: {seconds:.0f} s ({used:.0f} s of CPU), and {peak / 1e9:.2f} GB at the peak")


if __name__ == "__main__":
    main()
