#!/usr/bin/env bash
# Sets up what is missing, then runs the tests, those in the browser included. Arguments go to pytest:
# --full adds the slow tests, and -n0 runs them all in one process.
set -euo pipefail
cd "$(dirname "$0")"
scripts/setup.sh --dev
scripts/chromium.sh
exec .venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
