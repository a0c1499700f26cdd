"""The page's colours, measured as WCAG 2 measures contrast, and as colour-blind readers see them."""

from itertools import combinations

import numpy as np
import pytest

from attention_lab.figures.theme import tokens_of

PARTS = ("query", "key", "value")
# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
EYES = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


@pytest.fixture(params=["body", "body.dark"])
def colours(request):
    """In linear RGB."""
    written = {name: np.array([*bytes.fromhex(code[1:])]) / 255 for name, code in tokens_of(request.param).items()}
    return {name: np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4) for name, c in written.items()}


def contrast(first, second):
    darker, lighter = sorted(TO_XYZ[1] @ each for each in (first, second))
    return (lighter + 0.05) / (darker + 0.05)


def cielab(colour):
    x, y, z = np.cbrt(TO_XYZ @ np.clip(colour, 0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_every_colour_of_text_can_be_read_on_every_ground(colours):
    inks = (*PARTS, "ink", "faint", "accent", "edit")
    pairs = [(ink, ground) for ink in inks for ground in ("paper", "card", "well")]
    pairs += [("on-accent", "accent"), ("accent", "accent-wash"), ("edit", "edit-wash"), ("ink", "glow-wash")]
    assert [(ink, ground) for ink, ground in pairs if contrast(colours[ink], colours[ground]) < 4.5] == []


@pytest.mark.parametrize("eye", EYES)
def test_query_key_and_value_differ_for_every_reader(colours, eye):
    for first, second in combinations(PARTS, 2):
        seen = [cielab(np.array(EYES[eye]) @ colours[part]) for part in (first, second)]
        assert np.linalg.norm(seen[0] - seen[1]) > 25, (first, second)
