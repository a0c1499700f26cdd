#!/usr/bin/env bash
# Sets up what is missing, then runs every test, those in the browser included. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"
scripts/setup.sh --dev
scripts/chromium.sh
exec .venv/bin/python -m pytest "$@"
