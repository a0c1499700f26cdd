#!/usr/bin/env bash
# Sets up what is missing, then starts Attention Lab. Arguments go to app.py.
set -euo pipefail
# No cd, so that a relative path in an argument means what the caller meant.
root=$(dirname "$0")
"$root/scripts/setup.sh" >&2
exec "$root/.venv/bin/python" "$root/app.py" "$@"
