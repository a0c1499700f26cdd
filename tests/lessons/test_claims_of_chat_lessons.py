"""What the lessons on the way to a chat model say of the real SmolLM2."""

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.analysis.sinks import find_sinks
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.models import PRESETS
from attention_lab.ui.tabs.chat import followed
from attention_lab.ui.tabs.gpt.byte_pairs import byte_pairs
from attention_lab.ui.tabs.gpt.cache import written_twice
from attention_lab.ui.tabs.gpt.grouped_keys import key_groups
from attention_lab.ui.tabs.gpt.rotary import moved_sentence
from attention_lab.ui.tabs.gpt.sampling import next_token_odds

from .claims import quoted, scene_of, step_of

pytestmark = pytest.mark.full

MODEL = "SmolLM2-135M-Instruct"
HANDLERS = {
    "tokens": byte_pairs,
    "sampling": next_token_odds,
    "cache": written_twice,
    "rotary": moved_sentence,
    "groups": key_groups,
}


@pytest.fixture(scope="module")
def host(hub_folder):
    return Host({MODEL: lab.load(hub_folder(PRESETS[MODEL]["name"]), device="cpu")})


@pytest.fixture
def shown(host, received):
    """What the section of that state is sent."""
    return lambda state: received(host.answer(HANDLERS[state["page"]["section"]], state["scene"])["data"])


def test_the_stated_size_is_that_of_the_download(hub_folder):
    size = sum(path.stat().st_size for path in hub_folder(PRESETS[MODEL]["name"]).iterdir() if path.is_file())
    assert size / 1e6 == pytest.approx(PRESETS[MODEL]["megabytes"], abs=1)


def tokens_of(text):
    return [piece["label"] for piece in text["pieces"] if piece["joined"] is None]


class TestBytePairs:
    def test_the_is_whole_first_and_a_rare_word_never(self, shown):
        step = step_of(15, 1, "“the”")
        found = shown(step.done)
        made = {piece["label"]: piece["made"] for piece in found["texts"][0]["pieces"]}
        assert made["␣the"] == step.done["page"]["merges"] == 3 < made["␣cat"] and "␣hippopotamus" not in made
        assert found["rules"][2]["number"] < 10 and f"{found['all_rules']:,} rules" in step.predict

    def test_ukrainian_takes_nearly_four_times_the_tokens(self, shown):
        step = step_of(15, 2, "About 30")
        english, ukrainian = texts = shown(step.done)["texts"]
        assert [len(tokens_of(text)) for text in texts] == [8, 31] and "8 tokens" in step.predict
        assert "31 tokens" in step.explain and abs(english["characters"] - ukrainian["characters"]) < 3

    def test_strawberry_is_one_token(self, shown):
        step = step_of(15, 3, "One number")
        assert f"␣{quoted(step.predict)[0]}" in tokens_of(shown(step.done)["texts"][0])


class TestSampling:
    def test_a_low_temperature_gives_the_favourite_half_and_keeps_the_order(self, shown):
        step = step_of(16, 1, "far likelier")
        favourite, *_ = tokens = shown(step.done)["likeliest"]
        assert favourite["label"] == quoted(step.explain)[0] and f"from {favourite['own']:.0%}" in step.explain
        assert 0.45 < favourite["chance"] < 0.55 and (np.diff([token["chance"] for token in tokens]) < 0).all()

    def test_the_three_that_stay_grow_alike_and_the_lion_is_cut(self, shown):
        step = step_of(16, 2, "same proportions")
        tokens = shown(step.done)["likeliest"]
        growth = [token["chance"] / token["own"] for token in tokens]
        assert growth[:3] == pytest.approx([1 / sum(token["own"] for token in tokens[:3])] * 3, rel=1e-3)
        assert not any(growth[3:]) and tokens[3]["label"] == quoted(step.explain)[0]

    def test_top_p_keeps_two_where_the_model_is_sure_and_hundreds_where_not(self, shown):
        step = step_of(16, 3, "More than a hundred")
        assert step.done["scene"] == step.show["scene"] | {"text": quoted(step.do)[0]}
        assert shown(step.show)["possible"] == 2 and 100 < shown(step.done)["possible"] < 1000


class TestCache:
    def test_the_text_is_the_same_and_only_the_first_step_reads_it_all(self, shown):
        step = step_of(17, 1, "None")
        found = shown(step.done)
        assert [each["label"] for each in found["cached"]] == [each["label"] for each in found["uncached"]]
        assert found["difference"] < 1e-4 and step_of(17, 2, "All but the first").done == step.done
        assert [each["computed"] for each in found["cached"]] == [found["uncached"][0]["computed"], *[1] * 7]

    def test_twice_the_text_takes_twice_the_cache(self, host, shown):
        step = step_of(17, 3, "Twice")
        short, long = (shown(state) for state in (step.show, step.done))
        assert 1.7 < long["cached"][-1]["kept_bytes"] / short["cached"][-1]["kept_bytes"] < 2.2
        assert f"{long['cached'][0]['kept_bytes'] / long['tokens'] / 1000:.0f} kB" in step.explain
        assert f"{host.model(MODEL).sizes['decoder'][0]} layers" in step.explain


def turn(arrow):
    return np.angle(complex(*arrow[1]) / complex(*arrow[0]), deg=True)


class TestRotary:
    def test_a_shift_turns_query_and_key_alike_and_keeps_the_scores(self, shown):
        found = shown(step_of(18, 1, "but not the scores").done)
        queries, keys = ([turn(pair[part]) for pair in found["pairs"]] for part in ("query", "key"))
        assert found["difference"] < 0.005 and abs(queries[0]) > 20 and queries == pytest.approx(keys, abs=0.1)

    def test_a_gap_changes_only_the_last_tokens_scores_for_the_others(self, shown):
        found = shown(step_of(18, 2, "from “dog”").done)
        changed = (np.abs(np.subtract(*found["scores"])) > 0.01) & found["mask"]
        assert changed[-1, :-1].all() and changed.sum() == len(changed) - 1 and found["difference"] > 0.5

    def test_the_first_pair_is_fast_and_the_last_hardly_moves(self, shown):
        step = step_of(18, 3, "Hardly")
        first, *_, last = pairs = shown(step.done)["pairs"]
        assert f"{turn(first['query']):.0f}°" in step.predict and abs(turn(last["query"])) < 0.01
        assert f"{last['number'] + 1} pairs" in step.predict and len(pairs) == 5


class TestGroupedKeys:
    def test_heads_with_the_same_keys_have_different_maps(self, shown):
        found = shown(step_of(19, 1, "Different").done)
        assert found["groups"] == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
        assert all(np.abs(found["weights"][a] - found["weights"][b]).max() > 0.2 for a, b in ((0, 1), (0, 2), (1, 2)))

    def test_with_no_sharing_the_longest_texts_cache_is_twice_the_model(self, host, shown):
        step, config = step_of(19, 3, "Larger"), host.model(MODEL).module.config
        found, unshared = shown(step.done), 2 * config.num_hidden_layers * config.hidden_size * 4
        assert unshared == 3 * found["token_bytes"] and step_of(19, 2, "3 times")
        assert found["longest"] == step.done["page"]["context"] and f"{found['longest']:,} tokens" in step.predict
        assert round(unshared * found["longest"] / found["model_bytes"]) == 2


class TestChat:
    @pytest.fixture
    def run(self, host):
        return lambda state: followed(host, scene_of(state))

    def read_by_the_reply(self, run):
        attention = run.attention["decoder"]
        return attention.rows(range(len(run.source) - 1, attention.shape.query)).mean(axis=(0, 1, 2))

    def test_only_the_template_gets_a_reply(self, run):
        step = step_of(20, 1, "more tokens")
        plain, chat = run(step.show), run(step.done)
        assert not plain.output and "yellow house" in chat.output
        assert f"adds {len(chat.source) - len(plain.source)} tokens" in step.explain

    def test_the_next_token_takes_over_from_a_hidden_sink(self, run):
        step = step_of(20, 2, "new sink")
        before, after = runs = run(step.show), run(step.done)
        first, second = map(self.read_by_the_reply, runs)
        assert first[0] > 0.25 and second[1] - first[1] > first[0] / 2
        assert [find_sinks(each.attention["decoder"])[0] for each in (before, after)] == [0, 1]
        assert after.source.labels[1].endswith(quoted(step.explain)[0])

    def test_the_winter_is_read_as_much_as_the_baker_and_does_not_matter(self, host, run):
        baker, *others = lab.sources(host.model(MODEL), run(step_of(20, 3, "Not at all").done))
        [winter] = [each for each in others if "winter" in each.text]
        assert "baker" in baker.text and baker.drop > np.log(2e6) and winter.drop <= 0
        assert winter.attention == pytest.approx(baker.attention, rel=0.25)

    def test_without_the_fact_it_guesses_and_no_sentence_matters(self, host, run):
        step = step_of(20, 4, "A guess")
        assert (
            run(step.done).output == quoted(step.explain)[0] and lab.sources(host.model(MODEL), run(step.done)).notice
        )
