"""Takes the README's pictures of all controls and of the first screen: python -m scripts.readme_pictures"""

import io
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page

from benchmarks.launching import chromium, served
from benchmarks.stopwatch import open_with, settle, submit

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
POINTER = [(0, 0), (0, 26), (7, 20), (12, 30), (16, 28), (12, 19), (20, 19)]
Point = tuple[float, float]


def shot(page: Page) -> Image.Image:
    settle(page)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def with_pointer(picture: Image.Image, at: Point) -> Image.Image:
    """A screenshot has none."""
    frame = picture.copy()
    ImageDraw.Draw(frame).polygon([(at[0] + x, at[1] + y) for x, y in POINTER], "black", "white", width=2)
    return frame


def animate(page: Page) -> None:
    """Hides "red", and then "yesterday", on the first screen."""
    submit(page, "My sister bought a red car yesterday.")
    page.get_by_role("button", name="Fewer controls").click()
    page.mouse.move(*(at := (1120.0, 660.0)))
    picture = shot(page)
    frames = [(with_pointer(picture, at), 1500)]
    for word in ("red", "yesterday"):
        box = page.get_by_role("toolbar").get_by_role("button", name=word, exact=True).bounding_box()
        assert box
        to = (box["x"] + 0.7 * box["width"], box["y"] + 0.7 * box["height"])
        for step in range(1, 9):
            between = (at[0] + (to[0] - at[0]) * step / 8, at[1] + (to[1] - at[1]) * step / 8)
            frames.append((with_pointer(picture, between), 50 if step < 8 else 500))
        page.mouse.click(*to)
        at, picture = to, shot(page)
        frames.append((with_pointer(picture, at), 2600))
    palette = picture.quantize(255)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame, _ in frames)
    first.save(FOLDER / "click.gif", save_all=True, append_images=rest, duration=[ms for _, ms in frames], loop=0)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with served() as (address, _), chromium() as browser:
        page = open_with(browser, address)
        shot(page).save(FOLDER / "explore.png", optimize=True)
        animate(page)


if __name__ == "__main__":
    main()
