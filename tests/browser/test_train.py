"""The Train tab."""

import numpy as np

from attention_lab.model import BUNDLED
from attention_lab.training.replay import read_replay, unpack_half
from attention_lab.training.toy.recording import read_recording
from attention_lab.training.toy.variants import VARIANTS
from tests.browser.classroom import without_gradio


def scrub(user, key):
    user.control("Training step").press(key)
    user.settle()


def test_a_visitor_gets_the_recorded_run_and_can_scrub_it(user):
    user.open("Train")
    frames = read_recording("reverse")["frames"]
    for key, frame in (("End", frames[-1]), ("Home", frames[0])):
        scrub(user, key)
        user.shows(unpack_half(frame["weights"]["cross"])[1].mean(axis=0)[:8, :9], inside=".live")
    assert "should be 6 2 9 5 4 1 3" in user.text(".live .answer")
    assert not user.tab.get_by_role("button", name="Train from scratch").count()


def test_the_host_trains_and_tries_own_digits_with_no_key_in_the_address_and_a_lost_reply_costs_no_step(visit, server):
    user = visit(link=server[1], prepare=[without_gradio])
    user.open("Train", "Copy")
    assert "key" not in user.page.url and server[1][5:] not in str(user.state)
    held = []
    user.intercept("toy_frames", held.append)
    user.button("Train from scratch")
    user.tab.get_by_text("live run").wait_for()
    user.settle()
    assert user.text(".scrubber output") == "step 0" and len(user.texts(".live .part:first-child .ytick")) >= 2
    while not held:
        user.settle()
    held[0].fallback()
    user.page.unroute_all()
    user.page.wait_for_function("document.querySelector('.live .chart').data[0].x.length > 3")
    user.button("Stop")
    user.type("9 0 4", into="Your own digits")
    user.tab.locator(".was", has_text="9 0 4").wait_for()
    assert user.texts(".live .heatmap .xtick") == ["<s>", "9", "0", "4", "</s>"]
    np.testing.assert_allclose(user.drawn(".live").sum(axis=1), 1, atol=0.005)
    losses, asked = user.tab.locator(".chart").first.evaluate("chart => chart.data[0].y"), len(user.requests)
    assert losses[-1] < losses[0] / 2
    scrub(user, "Home")
    assert user.text(".scrubber output") == "step 0" and len(user.requests) == asked
    user.type("nine", into="Your own digits")
    user.tab.get_by_role("alert").get_by_text("3 to 8 digits").wait_for()

    user.open("Explore")
    assert user.state["tab"] == "explore"
    user.page.go_back()
    user.tab.get_by_text("live run").wait_for()
    user.settle()
    assert user.tab.locator(".chart").first.evaluate("chart => chart.data[0].y") == losses
    user.button("Go on")
    user.page.wait_for_function(f"document.querySelector('.live .chart').data[0].x.length > {len(losses)}")
    user.button("Stop")

    user.open("Train", "Break it")
    sent = []

    def lose_one_reply(route):
        """The server takes the step, and the page never hears of it."""
        sent.append(route.fetch())
        route.abort() if len(sent) == 4 else route.fulfill(response=sent[-1])

    user.intercept("toy_frames", lose_one_reply)
    user.button("Train both now")
    user.tab.get_by_text("did not answer").wait_for()
    user.button("Go on")
    user.page.wait_for_function("document.querySelector('.break-it .chart').data[0].x.length > 2")
    user.button("Stop")
    healthy, broken = user.tab.locator(".break-it .chart").first.evaluate("chart => chart.data.map(trace => trace.x)")
    assert healthy == broken == list(range(0, 20 * len(healthy), 20))
    user.page.unroute_all(behavior="ignoreErrors")


def test_a_bugs_name_and_its_result_change_together_when_a_request_is_lost(user):
    user.open("Train", "Break it")
    before = user.texts(".break-it :is(.guide, .verdict, h4)")
    user.intercept("recorded_toy", lambda route: route.abort())
    user.select("Bug", "Pre-norm (a valid variant)")
    assert "did not answer" in user.text(".break-it .alert") and user.is_faded(".break-it .verdict")
    assert user.texts(".break-it :is(.guide, .verdict, h4)") == before and before[0].startswith("No causal mask")
    user.page.unroute_all()
    user.tab.get_by_text("this is no bug").wait_for()
    assert user.text(".break-it .guide").startswith("Pre-norm")


def test_the_replay_goes_from_noise_to_the_translation(user):
    user.open("Train", "Replay")
    frames = read_replay(BUNDLED / "translator")["frames"]
    assert "can only guess" in user.text(".replay .guide")
    for key, frame in (("Home", frames[0]), ("End", frames[-1])):
        scrub(user, key)
        user.shows(unpack_half(frame["probes"][0]["weights"]["cross"])[-1].mean(axis=0), inside=".replay")
        assert (user.texts(".replay-sentence b")[0] == "Ich habe den Hund gesehen.") == (key == "End")


def test_every_bug_shows_both_runs_and_both_lines_of_code(user):
    user.open("Train", "Break it")
    for index, variant in enumerate(VARIANTS):
        user.control("Bug").select_option(index=index)
        user.settle()
        runs = [read_recording("reverse", each)["frames"] for each in ("healthy", variant)]
        curves = user.tab.locator(".break-it .chart").first.evaluate("chart => chart.data.map(trace => trace.y)")
        assert curves == [[frame["loss"] for frame in frames] for frames in runs]
        sums = np.nansum(user.drawn(".bug-panels > :last-child"), axis=1)
        assert (np.isclose(sums, 1, atol=0.01) | (sums == 0)).all(), variant
        assert user.texts(".right .lit") and user.texts(".wrong .lit"), variant
        mild = variant != "pre_norm" and runs[1][-1]["accuracy"] > 0.9
        assert ("hardly hurts" in user.text(".verdict")) == mild, variant


def test_no_causal_mask_opens_on_the_layer_that_cheats(user):
    user.open("Train", "Break it")
    weights = unpack_half(read_recording("reverse", "no_causal_mask")["frames"][-1]["weights"]["decoder"]).mean(axis=1)
    on_the_answer = weights.diagonal(1, axis1=1, axis2=2).mean(axis=1)
    assert on_the_answer.argmax() == 1 and user.control("Layer").get_by_label("1").is_checked()
