"""Finds where two files whose lines should go together fall out of step."""

from collections.abc import Sequence

import numpy as np

WINDOW, CLEAR_VOTES, CLEARLY_NEARER, SHIFTS = 30, 11, 0.12, (1, -1, 2, -2, 3, -3)


def first_shifted_line(sources: Sequence[str], targets: Sequence[str]) -> int | None:
    """Return about where the files first fall out of step, as after a lost line, or None if they do not.

    A long sentence has a long translation (Gale and Church 1993). So each line votes for whichever is nearer to
    its length: the line beside it, or the one a few lines away.
    """
    if len(sources) < WINDOW:
        return None
    source, target = (np.log(np.fromiter(map(len, side), np.float32, len(side)) + 10) for side in (sources, targets))
    expected, starts = source + np.median(target - source), []
    for shift in SHIFTS:
        nearer = abs(target - expected) - abs(np.roll(target, shift) - expected)
        votes = np.sign(nearer) * (abs(nearer) > CLEARLY_NEARER)
        for start in np.flatnonzero(np.convolve(votes, np.ones(WINDOW), "valid") >= CLEAR_VOTES)[:1]:
            starts.append(int(start + np.argmax(votes[start:] > 0)) + 1)
    return min(starts, default=None)
