"""The address bar always holds the Scene."""

import base64
import json
import zlib
from pathlib import Path

import pytest


def link_to(state):
    return "#1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(state).encode())).decode().rstrip("=")


def within(part, whole):
    if not isinstance(part, dict):
        return part == whole
    return all(within(value, whole[name]) for name, value in part.items())


def test_a_copied_link_restores_the_sentence_edits_head_and_view_and_back_works(user, visit):
    opening, text = user.answer, 'I like <b>tea</b> & "Grüße" 100%.'
    assert user.state
    user.type(text)
    assert user.state["scene"]["text"] == text
    user.pick("encoder", 1, 4)
    user.choose("Whole words", "Cut")
    user.select("Colour", "Spread")
    user.click_cell(1, 2)
    user.page.get_by_role("button", name="Copy a link").click()
    user.page.get_by_text("The link is copied").wait_for()
    other = visit(link="#" + user.page.evaluate("navigator.clipboard.readText()").partition("#")[2])
    assert other.control("Sentence").input_value() == text and other.chips == user.chips != []
    other.shows(user.drawn())
    assert other.state == user.state

    for sentence, chips in ((text, []), ("I have seen the dog.", [])):
        user.page.go_back()
        user.page.wait_for_timeout(300)
        user.settle()
        assert (user.control("Sentence").input_value(), user.chips) == (sentence, chips)
    assert user.answer == opening
    user.page.go_forward()
    user.page.wait_for_function("text => document.querySelector('.explore input').value === text", arg=text)


@pytest.mark.parametrize(
    ("drawer", "model"),
    [
        ("prune", "translator"),
        ("align", "translator"),
        ("compare", "translator"),
        ("lens", "translator"),
        ("hide", "classifier"),
    ],
)
def test_a_drawer_that_a_link_opens_waits_for_the_first_answer(user, drawer, model):
    state = {
        "tab": "explore",
        "scene": {"model": model, "text": "I like tea.", "head": 0},
        "page": {"drawers": [drawer]},
    }
    user.restart(link_to(state))
    assert user.state["page"]["drawers"] == [drawer]
    assert user.text(".drawer[open] .drawer-body").strip() and not user.errors


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("#1.eJyrVipJTFKy", "damaged"),
        ("#1." + "A" * 50_000, "too large"),
        (
            link_to({"tab": "explore", "scene": {"model": "../checkpoints/classifier", "text": "tea"}}),
            "cannot be opened here",
        ),
    ],
    ids=["broken", "oversized", "refused"],
)
def test_a_bad_link_gets_a_message_and_the_usual_page(user, link, message):
    user.restart(link)
    assert message in user.page.locator(".status").inner_text()
    assert (
        user.answer == "Ich habe den Hund gesehen." and user.control("Sentence").input_value() == "I have seen the dog."
    )


def test_the_links_that_a_release_made_open_on_their_views(user):
    released = json.loads((Path(__file__).parents[1] / "formats" / "links.json").read_bytes())
    for sample in released:
        state = sample["state"]
        # That drawer and a conversation download models.
        if "families" not in state["page"].get("drawers", []) and "text" not in state["page"]:
            user.restart("#" + sample["link"])
            assert not any(user.texts(".alert")) and user.state["tab"] == state["tab"]
            opened = user.state
            assert all(within(state.get(part, {}), opened[part]) for part in ("scene", "page")), opened
