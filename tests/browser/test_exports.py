"""What is saved opens, offline, and holds what was shown."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from PIL import Image

import attention_lab as lab

TEXT = "=1+1 <b>tea</b> </script> $x$"
WORDS = TEXT.split()


def test_figures_and_weights_are_saved_as_they_are_shown(user, translator, visit, tmp_path):
    user.type(TEXT)
    user.pick("encoder", 1, 2)
    user.choose("Whole words", "Hide special tokens")
    user.button("Switch head off")
    user.choose("Lines")
    for figure in (".one-head", ".side .lines"):
        menu = user.tab.locator(f"{figure} .figure-menu summary")
        texts = [
            "".join(each.itertext())
            for each in ElementTree.fromstring(user.downloaded(menu, "Save as SVG")).iter()
            if each.tag.endswith("}text")
        ]
        assert {*WORDS, "Encoder layer 1, head 2 (off)", "Edits: Encoder layer 1, head 2 off"} <= set(texts), figure
    for figure in (".one-head", ".all-heads"):
        picture = Image.open(
            io.BytesIO(user.downloaded(user.tab.locator(f"{figure} .figure-menu summary"), "Save as PNG"))
        )
        assert (
            picture.width > 1500
            and picture.getpixel((1, 1))[:3] == (255, 255, 255)
            and len(picture.getcolors(10**6)) > 50
        )

    export = user.tab.get_by_text("Export", exact=True)
    header, *rows = csv.reader(io.StringIO(user.downloaded(export, "(CSV)").decode("utf-8-sig")))
    assert header[1:] == ["'=1+1", *WORDS[1:]] and "head 2 (off) | Weights · Whole words" in header[0]
    user.shows([[float(cell) for cell in row[1:]] for row in rows], atol=1e-7)
    weights = translator.run(TEXT, lab.Intervention(heads_off=[lab.Head("encoder", 1, 2)])).attention["encoder"].weights
    np.testing.assert_allclose(
        np.load(io.BytesIO(user.downloaded(export, "(NPZ)")))["encoder_weights"], weights, atol=1e-5
    )

    (tmp_path / "run.html").write_bytes(user.downloaded(export, "(HTML)"))
    reader = visit((tmp_path / "run.html").as_uri(), ready=".one-head .main-svg", offline=True)
    reader.tab = reader.page.locator("main")
    reader.shows(user.drawn())
    assert reader.texts(".one-head .xtick") == WORDS and reader.text(".edits") == "Edits: Encoder layer 1, head 2 off"
    assert reader.texts(".glossed") == user.texts(".glossed") != []
    reader.choose("Whole words")
    reader.shows(weights[1, 2, 1:-1, 1:-1])
    reader.click(".tile[data-id='2-5']")
    reader.shows(weights[2, 5, 1:-1, 1:-1])
    assert not [url for url in reader.requests if url.startswith("http")]


def test_a_saved_table_of_words_has_every_column_however_far_it_is_scrolled(user):
    user.page.set_viewport_size({"width": 390, "height": 768})
    user.click(".lens > summary")
    user.tab.locator(".word-table > div").evaluate("scroller => scroller.scrollTo(9999, 0)")
    svg = ElementTree.fromstring(user.downloaded(user.tab.locator(".lens .figure-menu summary"), "Save as SVG"))
    places = {each.text: float(each.get("x")) for each in svg[-1].iter() if each.tag.endswith("}text")}
    assert set(user.texts(".lens td bdi")) <= set(places)
    assert 0 <= min(places.values()) == places["After layer 0"] and max(places.values()) < float(svg.get("width"))


def test_a_heatmap_has_a_table_with_the_same_numbers(user):
    user.click(".one-head .figure-menu summary")
    user.button("Show as a table")
    user.shows(np.array([float(text) for text in user.texts(".one-head tbody td")]).reshape(user.drawn().shape))
    assert user.texts(".one-head tbody th") == user.texts(".one-head .ytick")


def test_a_run_and_anyones_tensors_display_themselves_in_a_real_notebook(browser, translator, tmp_path):
    cells = [
        "import attention_lab as lab, torch\nlab.load('translator', 'cpu').run('I like tea.')",
        "lab.show((torch.eye(2).flip(0)[None, None],) * 2, ['<s>', 'b'])",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute(cwd=str(Path(__file__).parents[2]))
    (tmp_path / "notebook.html").write_text(HTMLExporter().from_notebook_node(notebook)[0], encoding="utf-8")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "notebook.html").as_uri())
        own, foreign = (page.locator("iframe").nth(index).content_frame for index in range(2))
        for frame in (own, foreign):
            frame.locator(".one-head .main-svg").first.wait_for(timeout=90_000)
        assert own.locator(".answer .now").inner_text() == translator.run("I like tea.").output
        assert foreign.locator(".plot").evaluate("plot => plot.data[0].z") == [[0, 1], [1, 0]]
        assert [text.strip("\u2068\u2069") for text in foreign.locator(".xtick").all_text_contents()] == ["<s>", "b"]
