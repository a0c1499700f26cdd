"""Attention Lab beside its peers, in one run: python -m benchmarks.peers [PART ...]"""

import sys
from importlib import import_module

from .timing import machine

PARTS = {
    "starting": ("peers_page", 4),
    "translating": ("peers_python", 60),
    "batching": ("peers_python", 5),
    "training": ("peers_python", 5),
    "drawing": ("peers_browser", 2),
    "tracing": ("peers_tracing", 2),
    "reading": ("peers_long", 2),
    "citing": ("peers_long", 1),
    "finding": ("peers_long", 32),
}
"""Each one's module and rounds. A part needs only the peers that its own module imports."""


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {min(unknown)}. The parts are {', '.join(PARTS)}.")
    print(f"{machine()}\n\n| Work | Ours | Beside | Theirs | Theirs ÷ ours | Target |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or PARTS:
        module, rounds = PARTS[name]
        for row in getattr(import_module(f".{module}", __package__), name)(rounds):
            print(row, flush=True)


if __name__ == "__main__":
    main()
