"""The page on a model that its host brought."""

from contextlib import contextmanager

import torch

import attention_lab as lab
from attention_lab.model import save_checkpoint
from tests.browser.classroom import free_port, serve, without_gradio
from tests.browser.conftest import Reviews

NO_POSITIONS = """
from torch import nn

import attention_lab as lab


class Reviews(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.output = nn.Embedding(6, 16), nn.Linear(16, 2)
        self.layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)

    def forward(self, ids):
        return self.output(self.layer(self.embedding(ids))[:, 0])


def build():
    return lab.wrap(Reviews(), ["<pad>", "the", "film", "was", "not", "good"], labels=["bad", "good"])
"""


@contextmanager
def served(model, port=None):
    server = serve(port, model=model)
    try:
        yield server.url
    finally:
        server.stop()


def test_a_model_of_another_size_opens_first_with_every_view_and_outlives_a_restart(
    visit, tiny_translator, tiny_tokenizer, tmp_path
):
    save_checkpoint(tmp_path / "mine", tiny_translator, tiny_tokenizer)
    port = free_port()
    with served(tmp_path / "mine", port) as address:
        user = visit(address, prepare=[without_gradio])
        assert user.tab.locator(".tile").count() == 2 * (4 + 1)
        assert "cut off" in user.text(".outcome .aside")
        for tab in ("Anatomy", "Positions", "Masks", "Explore"):
            user.open(tab)
            assert not any(user.texts(".alert")), tab
        user.select("Model", "Classify sentiment")
        assert user.tab.locator(".tile").count() == 3 * (8 + 1)
        user.button("Switch head off")
        chips, drawn = user.chips, user.drawn()
    user.select("Colour", "Importance")
    user.page.get_by_text("not answering").wait_for()
    with served(tmp_path / "mine", port):
        user.page.get_by_text("has restarted").wait_for()
        user.page.wait_for_selector(".explore[data-state=current] .score")
        user.shows(drawn)
        user.choose("Encoder positions")
        assert user.chips == [*chips, "Encoder positions off"]


def test_a_wrapped_model_opens_with_its_findings_which_follow_each_save_and_lead_to_lessons(visit, tmp_path):
    (tmp_path / "mine.py").write_text(NO_POSITIONS)
    with served(f"{tmp_path / 'mine.py'}:build") as address:
        user = visit(address, prepare=[without_gradio])
        assert user.tab.locator(".tile").count() == 2 + 1 and not any(user.texts(".alert"))
        assert len(user.texts(".findings li")) == 2
        user.control("Sentence").fill("the film was not good")
        user.press("Enter")
        assert user.texts(".one-head .xtick") == ["the", "film", "was", "not", "good"]
        user.open("Anatomy")
        assert user.control("Sentence").input_value() == "the film was not good"
        assert "the lab’s own model" in user.text(".sentence-bar .notice")
        user.open("Explore")
        assert user.tab.locator(".finding-picture td.marked").count() and "mine.py:" in user.texts(".finding-line")[0]
        (tmp_path / "mine.py").write_text(NO_POSITIONS + "def oops(:")
        user.page.wait_for_selector(".model-is-old:has-text('SyntaxError')")
        assert len(user.texts(".findings li")) == 2
        mended = NO_POSITIONS.replace("(ids))[", "(ids), src_key_padding_mask=ids == 0)[").replace(
            "(16, 2, 32", "(16, 4, 32"
        )
        with user.page.expect_navigation():
            (tmp_path / "mine.py").write_text(mended)
        user.page.wait_for_selector(".explore.ready .one-head")
        user.settle()
        assert (len(user.texts(".findings li")), user.tab.locator(".tile").count()) == (1, 4 + 1)
        assert user.control("Sentence").input_value() == "the film was not good" and not any(user.texts(".alert"))
        lesson = user.tab.locator(".findings li button").last
        title = lesson.inner_text().removeprefix("Lesson: ")
        lesson.click()
        user.page.locator(".lesson h2", has_text=title).wait_for()


def test_every_view_catches_up_with_a_model_that_has_trained_since_it_was_drawn(visit):
    module, text = Reviews().eval(), "the film was not good"
    model = lab.wrap(module, list(Reviews.WORDS), labels=["bad", "good"])

    def train():
        with torch.no_grad():
            module.words.weight.normal_()
        return model.run(text).attention["encoder"].weights[0, 0]

    with served(model) as address:
        user = visit(address, prepare=[without_gradio])
        user.type(text)
        user.click(".tile[data-id='0-0']")
        weights = train()
        user.control("Sentence").press("Enter")
        user.settle()
        user.shows(weights)

        weights = train()
        user.click(".lens > summary")
        user.shows(weights)
        assert user.texts(".lens td bdi") == [token for row in lab.logit_lens(model, text).tokens for token in row]
        asked = len(user.requests)
        user.page.wait_for_timeout(300)
        assert len(user.requests) == asked
