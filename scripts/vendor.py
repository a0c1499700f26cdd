"""Makes the page's two libraries again from npm, each with the licences of all that is in it.

python -m scripts.vendor plotly (or preact) needs npm. The result is committed, so nobody who uses the lab does.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from attention_lab.exports.page import STATIC
from attention_lab.figures.theme import PLOTLY

ESBUILD = "esbuild@0.28.2"
PREACT = STATIC / "vendor" / "preact.js"
PACKAGE = Path(__file__).parents[1] / "package.json"


def bundle(folder: Path, entry: str, output: Path, packages: list[str], options: list[str]) -> None:
    """Writes `output` from the entry file of that name, and LICENSES.txt beside it."""

    def npm(*arguments: str) -> None:
        subprocess.run([shutil.which("npm") or "npm", *arguments], cwd=folder, check=True)

    shutil.copy(Path(__file__).with_name(entry), folder)
    npm("install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", ESBUILD, *packages)
    banner = f"--banner:js=/* Parts of {', '.join(packages)}. See LICENSES.txt. */"
    common = ("--bundle", "--minify", "--target=es2020", "--legal-comments=none", "--metafile=made.json")
    npm("exec", "--", "esbuild", entry, *common, *options, banner, f"--outfile={output}")
    inputs = json.loads((folder / "made.json").read_bytes())["inputs"]
    found = (re.match(r"(?:.*/)?node_modules/(?:@[^/]+/)?[^/]+", name) for name in inputs)
    licences = map(licence_of, sorted({folder / each[0] for each in found if each}))
    output.with_name("LICENSES.txt").write_text(f"\n{'-' * 80}\n\n".join(licences), encoding="utf-8")


def licence_of(package: Path) -> str:
    """A package with no licence file names its terms and its author in package.json."""
    about = json.loads((package / "package.json").read_bytes())
    files = [each for each in sorted(package.iterdir()) if each.name.lower().startswith("licen")]
    text = files[0].read_text(encoding="utf-8") if files else f"Author: {json.dumps(about.get('author'))}"
    return f"{about['name']} {about['version']} ({about.get('license', 'see below')})\n\n{text.strip()}\n"


def plotly(folder: Path) -> None:
    """plotly.js with only the traces that we draw. Its one stylesheet is for maps, and is left out."""
    defined = ("global=window", "define.amd=false", "process.env.NODE_DEBUG=false")
    options = ["--format=iife", "--global-name=Plotly", "--loader:.css=empty", *(f"--define:{d}" for d in defined)]
    bundle(folder, "plotly-entry.cjs", PLOTLY, ["plotly.js@4.3.1"], options)


def preact(folder: Path) -> None:
    """Preact, its hooks and signals, and htm as one ES module, in the versions whose types tsc reads."""
    versions = json.loads(PACKAGE.read_bytes())["devDependencies"]
    packages = [f"{name}@{versions[name]}" for name in ("preact", "@preact/signals", "@preact/signals-core", "htm")]
    bundle(folder, "preact-entry.js", PREACT, packages, ["--format=esm"])


def main() -> None:
    makers = {"plotly": plotly, "preact": preact}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=makers)
    with tempfile.TemporaryDirectory() as folder:
        makers[parser.parse_args().library](Path(folder))


if __name__ == "__main__":
    main()
