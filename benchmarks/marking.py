"""How the time to mark a class grows with its size. Run: python -m benchmarks.marking"""

import contextlib
import io
import shutil
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from attention_lab.homework.classroom.isolation import ProcessLimits
from attention_lab.homework.classroom.marking import mark

ANSWERS = Path(__file__).parents[1] / "tests" / "homework"
HANDINS = [
    *sorted(ANSWERS.glob("answers/first/ex[2356]*.py")),
    ANSWERS / "designs" / "whole_translator.py",
]
"""Four filled-in stubs and a whole model, so that any ten hand-ins are the same mix."""


def seconds_for(count: int) -> float:
    with TemporaryDirectory() as folder:
        for number, source in zip(range(count), cycle(HANDINS)):
            (student := Path(folder, "class", f"Student {number}")).mkdir(parents=True)
            shutil.copy(source, student)
        start = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            mark([student.parent], ProcessLimits(seconds=60, gigabytes=2), Path(folder, "marks.xlsx"), overwrite=False)
        return time.perf_counter() - start


if __name__ == "__main__":
    few, many = seconds_for(10), seconds_for(100)
    print(f"10 hand-ins: {few:.1f} s. 100 hand-ins: {many:.1f} s, which is {many / few:.1f} times as long.")
