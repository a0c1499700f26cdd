import base64
import json
import zlib
from pathlib import Path

import pytest

from attention_lab.ui.tabs import links

RELEASED = json.loads((Path(__file__).parents[1] / "formats" / "links.json").read_bytes())
SCENE = {"model": "translator", "text": "tea"}


def link(content, version="1"):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return f"{version}.{base64.urlsafe_b64encode(zlib.compress(content)).decode().rstrip('=')}"


def within(part, whole):
    if not isinstance(part, dict):
        return part == whole
    return all(within(value, whole[name]) for name, value in part.items())


@pytest.mark.parametrize("sample", RELEASED, ids=lambda sample: sample["state"]["tab"])
def test_a_link_that_a_release_made_opens_whole(host, sample):
    """Never rewrite a sample: add some for each new version."""
    assert within(sample["state"], host.answer(links.open_link, {"link": sample["link"]})["data"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "damaged"),
        ("1.тест", "damaged"),
        (link({"tab": "explore", "scene": SCENE})[:-9], "damaged"),
        (link(b"[" * 100_000), "damaged"),
        (link({"tab": "admin"}), "damaged"),
        (link({"tab": "train", "scene": SCENE}), "damaged"),
        (link({"tab": "explore", "scene": SCENE | {"layer": -1}}), "damaged"),
        (link({"tab": "explore", "scene": SCENE | {"intervention": {"padding_mask": False}}}), "damaged"),
        (link({"tab": "explore", "page": {"side": "<img>"}}), "damaged"),
        (link({"tab": "explore"}, "4"), "newer"),
        (link(b" " * 5_000_000), "too large"),
        ("1." + "A" * 40_000, "too large"),
    ],
    ids=range(12),
)
def test_a_bad_link_gets_a_message(host, given, message):
    assert message in host.answer(links.open_link, {"link": given})["error"]
