"""The experiments of the lessons on chat models, on tiny models, against transformers alone."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessorList
from transformers import TemperatureLogitsWarper as Temperature
from transformers import TopKLogitsWarper as TopK
from transformers import TopPLogitsWarper as TopP

import attention_lab as lab
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.gpt.byte_pairs import byte_pairs
from attention_lab.ui.tabs.gpt.cache import written_twice
from attention_lab.ui.tabs.gpt.grouped_keys import key_groups
from attention_lab.ui.tabs.gpt.rotary import moved_sentence
from attention_lab.ui.tabs.gpt.sampling import next_token_odds

TEXT = "at the cat"
MODELS = {"llama": "LlamaForCausalLM", "gpt2": "GPT2LMHeadModel", "cohere": "CohereForCausalLM"}
HANDLERS = byte_pairs, next_token_odds, written_twice, moved_sentence, key_groups


@pytest.fixture(scope="module")
def host(tiny_hub, tiny_translating):
    models = {name: lab.load(tiny_hub(architecture, "bytes"), device="cpu") for name, architecture in MODELS.items()}
    return Host(models | {"ours": tiny_translating, "words": lab.load(tiny_hub("LlamaForCausalLM"), device="cpu")})


@pytest.fixture(scope="module")
def ask(host):
    def answer(handler, model="llama", text=TEXT, **fields):
        reply = host.answer(handler, {"model": model, "text": text, **fields})
        assert "data" in reply, reply
        return reply["data"]

    return answer


@pytest.fixture(scope="module")
def plain(tiny_hub):
    """The Llama as transformers loads it, and the ids of TEXT."""
    folder = tiny_hub(MODELS["llama"], "bytes")
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").requires_grad_(False)
    return model, AutoTokenizer.from_pretrained(folder)(TEXT, return_tensors="pt").input_ids


def standing(text, merges):
    return [each for each in text["pieces"] if each["made"] <= merges < (each["joined"] or np.inf)]


def test_merges_come_in_the_order_of_the_tokenizers_list(ask):
    found = ask(byte_pairs, other="ї the")
    rules = [(rule["number"], rule["left"], rule["right"]) for rule in found["rules"]]
    assert rules == [(1, "␣", "t"), (2, "h", "e"), (3, "␣t", "he"), (4, "a", "t"), (5, "␣", "c"), (6, "␣c", "at")]
    first, second = ([[each["label"] for each in standing(text, at)] for at in (2, 6)] for text in found["texts"])
    assert first == [["a", "t", "␣t", "he", "␣", "c", "a", "t"], ["at", "␣the", "␣cat"]]
    assert second[1] == ["‹D1›", "‹97›", "␣the"]


@given(st.text("the ca\nї🙂", min_size=1, max_size=30).filter(str.strip))
def test_at_every_merge_the_pieces_are_in_order_and_at_the_last_they_are_the_tokens(host, ask, text):
    found = ask(byte_pairs, text=text)
    [merged], count = found["texts"], len(found["rules"])
    counts = [len(standing(merged, at)) for at in range(count + 1)]
    assert counts[0] == len(text.encode()) and (np.diff(counts) < 0).all()
    assert [each["id"] for each in standing(merged, count)] == host.model("llama").reader.tokenizer(text).input_ids


@pytest.mark.parametrize(("temperature", "top_k", "top_p"), [(1, 1000, 1), (0.3, 5, 1), (2, 50, 0.4)])
def test_the_chances_are_those_that_transformers_draws_from(host, ask, plain, temperature, top_k, top_p):
    model, ids = plain
    logits, writing = model(ids).logits[:, -1], {"temperature": temperature, "top_k": top_k, "top_p": top_p}
    reshaped = LogitsProcessorList([Temperature(float(temperature)), TopK(top_k), TopP(top_p)])(ids, logits)
    found, order = ask(next_token_odds, writing=writing | {"seed": 7}), logits[0].argsort(descending=True)[:10]
    for name, expected in {"own": logits, "chance": reshaped}.items():
        assert [each[name] for each in found["likeliest"]] == pytest.approx(expected[0].softmax(0)[order], abs=1e-5)
    assert found["possible"] == reshaped.isfinite().sum()
    assert all(each["chance"] > 0 for each in found["draws"]) and len({each["text"] for each in found["draws"]}) > 1
    assert found["draws"][0]["text"] == host.model("llama").run(TEXT, seed=7, **writing).output


def test_the_cache_writes_the_same_from_one_token_a_step_and_holds_a_key_and_a_value_for_each(host, ask, plain):
    (model, ids), found = plain, ask(written_twice)
    written = model.generate(ids, max_new_tokens=8, do_sample=False, eos_token_id=None)[0, 3:].tolist()
    for steps, computed in ((found["uncached"], [*range(3, 11)]), (found["cached"], [3, *[1] * 7])):
        assert [step["label"] for step in steps] == [host.model("llama").reader.label(token) for token in written]
        assert [step["computed"] for step in steps] == computed and all(step["seconds"] > 0 for step in steps)
    layers, key_heads, d_k, float32 = 2, 2, 6, 4
    sizes = [2 * layers * key_heads * d_k * float32 * tokens for tokens in range(3, 11)]
    assert [step["kept_bytes"] for step in found["cached"]] == sizes
    assert found["difference"] < 1e-5 and not any(step["kept_bytes"] for step in found["uncached"])


def test_a_shift_keeps_rotary_scores_and_changes_those_of_learned_positions(ask):
    rotary, learned = (ask(moved_sentence, model, shift=100, layer=1, head=2) for model in ("llama", "gpt2"))
    assert rotary["positions"] == [100, 101, 102] and rotary["difference"] < 1e-3 < 0.05 < learned["difference"]
    before, after = (complex(*arrow) for arrow in rotary["pairs"][0]["query"])
    assert after / before == pytest.approx(np.exp(100j), abs=1e-3) and not learned["pairs"]


def test_a_gap_changes_the_last_row_as_it_does_in_transformers(ask, plain, received):
    (model, ids), found = plain, received(ask(moved_sentence, gap=20, layer=1, head=3))
    given = {"position_ids": torch.tensor([[0, 1, 22]]), "attention_mask": torch.ones_like(ids)}
    expected = model(ids, **given, output_attentions=True).attentions[1][0, 3, -1]
    before, after = found["scores"]
    np.testing.assert_allclose(torch.tensor(after[-1]).softmax(0), expected, atol=1e-5)
    assert expected.min() > 0 and np.abs(after - before)[found["mask"]][:3].max() < 1e-5 < found["difference"]


def test_no_arrows_are_drawn_for_a_model_that_pairs_its_numbers_in_another_way(ask):
    found = ask(moved_sentence, "cohere", shift=5)
    assert found["difference"] < 1e-3 and not found["pairs"]


def test_heads_are_grouped_by_the_keys_that_they_read(ask, plain, received):
    (model, ids), shared, own = plain, received(ask(key_groups, layer=1)), ask(key_groups, "gpt2")
    assert (shared["groups"], own["groups"]) == ([[0, 1], [2, 3]], [[0], [1], [2], [3]])
    assert own["token_bytes"] == 2 * shared["token_bytes"] and shared["model_bytes"] == 4 * model.num_parameters()
    np.testing.assert_allclose(shared["weights"], model(ids, output_attentions=True).attentions[1][0], atol=1e-5)


@pytest.mark.parametrize("handler", HANDLERS)
def test_each_takes_one_token_and_refuses_what_it_cannot_show(host, ask, handler):
    assert ask(handler, text="a")
    for scene, cause in [
        ({"model": "ours"}, "goes on from a text"),
        ({"text": " "}, "Type"),
        ({"text": "x" * 300}, ""),
    ]:
        assert cause in host.answer(handler, {"model": "llama", "text": TEXT} | scene)["error"]


@pytest.mark.parametrize(
    ("handler", "scene", "cause"),
    [
        (byte_pairs, {"model": "words"}, "does not merge"),
        (byte_pairs, {"other": "a </s>"}, "special token"),
        (next_token_odds, {"writing": {"top_p": 0}}, "top_p"),
        (moved_sentence, {"head": 4}, "head"),
        (key_groups, {"layer": 2}, "layer"),
    ],
)
def test_a_refusal_names_its_cause(host, handler, scene, cause):
    assert cause in host.answer(handler, {"model": "llama", "text": TEXT} | scene)["error"]
