"""The address bar always holds the Scene."""

import base64
import json
import zlib

import pytest

from benchmarks.launching import served


def link_of(user):
    assert user.state
    return "#" + user.page.url.partition("#")[2]


def link_to(state):
    return "#1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(state).encode())).decode().rstrip("=")


def test_a_copied_link_restores_the_sentence_edits_head_and_view_and_back_works(visit):
    user = visit(permissions=["clipboard-read", "clipboard-write"])
    opening, text = user.answer, 'I like <b>tea</b> & "Grüße" 100%.'
    assert user.state
    user.type(text)
    assert user.state["scene"]["text"] == text
    user.pick("encoder", 1, 4)
    user.choose("Whole words", "Block")
    user.select("Colour", "Entropy")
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
    ("tab", "choices"),
    [("Masks", ["Decoder"]), ("Positions", ["Word order", "Cross"]), ("Anatomy", ["By hand", "Causal mask"])],
)
def test_every_tab_comes_back_from_its_link(visit, tab, choices):
    user = visit()
    user.open(tab, *choices)
    other = visit(link=link_of(user), ready=f".view.{tab.lower()}")
    for part in ("scene", "page"):
        assert user.state.get(part, {}).items() <= other.state.get(part, {}).items()
    assert all(other.control(choice).is_checked() for choice in choices)


@pytest.mark.parametrize(
    ("drawer", "model"),
    [("prune", "translator"), ("align", "translator"), ("compare", "translator"), ("hide", "classifier")],
)
def test_a_drawer_that_a_link_opens_waits_for_the_first_answer(visit, drawer, model):
    state = {
        "tab": "explore",
        "scene": {"model": model, "text": "I like tea.", "head": 0},
        "page": {"drawers": [drawer]},
    }
    user = visit(link=link_to(state))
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
def test_a_bad_link_gets_a_message_and_the_usual_page(visit, link, message):
    user = visit(link=link)
    assert message in user.page.locator(".status").inner_text()
    assert (
        user.answer == "Ich habe den Hund gesehen." and user.control("Sentence").input_value() == "I have seen the dog."
    )


def test_after_a_restart_the_page_says_so_and_keeps_its_scene(visit):
    with served() as (address, _):
        user = visit(address)
        user.type("I like tea.")
        user.button("Switch head off")
        chips, drawn = user.chips, user.drawn()
    user.choose("Whole words")
    user.page.get_by_text("not answering").wait_for()
    with served(port=int(address.strip("/").rpartition(":")[2])):
        user.page.get_by_text("has restarted").wait_for()
        user.shows(drawn)
        user.choose("Encoder positions")
        assert user.chips == [*chips, "Encoder positions off"]
