"""Sample pictures, drawn here."""

import math
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageDraw

SIDE = 448
"""Twice a model's input, so that the resizing smooths the edges."""


def _disc(pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, colour: str) -> None:
    pen.circle((x, y), radius, fill=colour)


def _outdoors(pen: ImageDraw.ImageDraw, horizon: int, ground: str) -> None:
    for y in range(SIDE):
        pen.line((0, y, SIDE, y), fill=(110 + y // 5, 170 + y // 8, 235) if y < horizon else ground)


def _traffic_light(pen: ImageDraw.ImageDraw) -> None:
    _outdoors(pen, 400, "#6b6f76")
    pen.rectangle((140, 290, 164, 430), fill="#3a3d42")
    pen.rounded_rectangle((100, 36, 204, 300), 22, fill="#17181b")
    for y, colour in ((86, "#f0281e"), (168, "#ffb80f"), (250, "#19c85a")):
        _disc(pen, 152, y, 37, "#33353a")
        _disc(pen, 152, y, 31, colour)
    for x, y, radius in ((320, 110, 30), (356, 98, 38), (392, 114, 27)):
        _disc(pen, x, y, radius, "white")


def _clock(pen: ImageDraw.ImageDraw) -> None:
    def ray(turn: float, start: float, end: float, width: int, colour: str = "#17181b") -> None:
        across, up = math.sin(turn * math.tau), math.cos(turn * math.tau)
        pen.line((270 + start * across, 190 - start * up, 270 + end * across, 190 - end * up), colour, width)

    pen.rectangle((0, 0, SIDE, SIDE), fill="#d9c9a8")
    _disc(pen, 270, 190, 140, "#4a2f1b")
    _disc(pen, 270, 190, 124, "#fbfaf5")
    for minute in range(60):
        ray(minute / 60, 112 if minute % 5 else 96, 119, 2 if minute % 5 else 6)
    ray(10.15 / 12, -12, 62, 10)
    ray(9 / 60, -14, 92, 7)
    ray(37 / 60, -20, 100, 3, "#d3261c")


def _tennis_ball(pen: ImageDraw.ImageDraw) -> None:
    pen.rectangle((0, 0, SIDE, SIDE), fill="#2f5f9e")
    pen.line((0, 120, SIDE, 60), "#eef1f5", 14)
    pen.ellipse((90, 340, 300, 392), fill="#234876")
    for ring in range(20):
        _disc(
            pen,
            170 - ring,
            270 - 1.5 * ring,
            100 - 3.5 * ring,
            f"rgb({176 + 3 * ring}, {200 + 2 * ring}, {40 + 2 * ring})",
        )
    pen.arc((-22, 184, 136, 356), -60, 60, "#f7f7ee", 8)
    pen.arc((204, 184, 362, 356), 120, 240, "#f7f7ee", 8)


SAMPLES: dict[str, Callable[[ImageDraw.ImageDraw], None]] = {
    "traffic_light": _traffic_light,
    "clock": _clock,
    "tennis_ball": _tennis_ball,
}


@cache
def sample_picture(name: str) -> Image.Image:
    picture = Image.new("RGB", (SIDE, SIDE))
    SAMPLES[name](ImageDraw.Draw(picture))
    return picture
