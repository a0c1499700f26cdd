#!/usr/bin/env bash
# Makes sure that the browser tests have a Chromium: one on PATH, or else Playwright's own.
set -euo pipefail
cd "$(dirname "$0")/.."

for name in chromium chromium-browser google-chrome; do
    if command -v "$name" >/dev/null; then
        exit 0
    fi
done

playwright_has_one() {
    .venv/bin/python - <<'PYTHON'
import os, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    path = playwright.chromium.executable_path
sys.exit(not os.path.exists(path))
PYTHON
}

if playwright_has_one; then
    exit 0
fi

echo "Installing Chromium for the browser tests."
# Debian itself only: Ubuntu's package is a snap, which does not run in a container.
if [[ $(id -u) == 0 ]] && grep -qsx ID=debian /etc/os-release; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes chromium
else
    .venv/bin/python -m playwright install --with-deps chromium
fi
