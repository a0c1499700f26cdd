"""Conversations and long texts, against transformers' eager attention and its own `generate`."""

import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose

import attention_lab as lab
from attention_lab.analysis.passages import question_in, sentences_of
from attention_lab.model import listening
from attention_lab.runners import long_attention

TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content | trim }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
FACTS = ["The cat saw the dog.", "I like tea.", "A cat runs to the door.", "The film was not good."]
SHORT = [{"role": "system", "content": "user"}, {"role": "user", "content": " ".join(FACTS) + "\n\nWho runs?"}]
LONG = [{"role": "user", "content": " ".join(FACTS * 9) + "\n\nWho runs?"}]


class Chat:
    def __init__(self, folder):
        self.lab, self.tokenizer = lab.load(folder, "cpu"), transformers.AutoTokenizer.from_pretrained(folder)
        self.eager = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
        self.eager.requires_grad_(False)
        self.window = getattr(self.eager.config, "sliding_window", None) or 10**6

    def forward(self, ids, hidden=(), first_row=0):
        """With the keys at `hidden` blocked for the rows from `first_row` on."""
        allowed = torch.ones(len(ids), len(ids)).tril().triu(1 - self.window).bool()
        allowed[first_row:, list(hidden)] = False
        mask = torch.where(allowed, 0, torch.finfo(torch.float32).min)[None, None]
        return self.eager(torch.tensor([ids]), attention_mask=mask, output_attentions=True)

    def reply(self, ids, count, hidden=()):
        written = []
        while len(written) < count and 3 not in written:
            written.append(int(self.forward([*ids, *written], hidden).logits[0, -1].argmax()))
        return written


@pytest.fixture(scope="module", params=[("LlamaForCausalLM", {}), ("MistralForCausalLM", {"sliding_window": 300})])
def chat(request, tiny_hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat") / "model"
    shutil.copytree(tiny_hub(request.param[0], "bytes", **request.param[1]), folder)
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    return Chat(folder)


def test_a_reply_is_transformers_greedy_one_and_the_template_is_set_apart(chat):
    run = chat.lab.run(SHORT, new_tokens=8)
    inputs = chat.tokenizer.apply_chat_template(SHORT, add_generation_prompt=True, return_tensors="pt")
    expected = chat.eager.generate(**inputs, max_new_tokens=8, do_sample=False)[0, len(run.source) :]
    assert run.source.ids == inputs["input_ids"][0].tolist()
    assert run.output == chat.tokenizer.decode(expected, skip_special_tokens=True)
    assert [run.source.text[turn.start : turn.end] for turn in run.source.turns] == [m["content"] for m in SHORT]
    typed = "".join(run.source.text[each.start : each.end] for each in run.source.pieces if not each.special)
    assert typed == "".join(each["content"] for each in SHORT) and run.source.turns[0].start == len("<s>system\n")
    assert (len(run.steps), run.first_step, list(run.notices)) == (8, len(run.source) - 1, ["cut_off"])
    assert list(chat.lab.run("I like").notices) == ["no_template"]


@pytest.mark.parametrize("hidden", [(), (40, 41), (500,)])
def test_rows_and_heads_are_eager_attentions_with_and_without_edits(chat, hidden):
    run = chat.lab.run(LONG, lab.Intervention(hidden=[lab.Key("decoder", at) for at in hidden]), new_tokens=6)
    attention, found = run.attention["decoder"], chat.forward(run.target.ids[:-1], hidden)
    expected, rows = torch.cat(found.attentions).numpy(), [0, 41, 520, len(run.target) - 2]
    assert isinstance(attention, long_attention.LongAttention)
    assert_allclose(attention.rows(rows), expected[:, :, rows], atol=1e-5)
    assert_allclose(attention.head(1, 3), expected[1, 3], atol=1e-5)
    assert_allclose(attention.weights, expected, atol=1e-5)
    assert (attention.mask == (expected > 0)).all()
    p = found.logits[0, run.first_step :].softmax(dim=-1)[range(6), run.task.answer]
    assert_allclose([step.probability for step in run.steps], p, atol=1e-5)
    assert run.output == chat.tokenizer.decode(chat.reply(run.source.ids, 6, hidden))
    cell = lab.inside(run, "decoder", 1, 3, 520, 400)
    assert cell.powers[400] / cell.total == pytest.approx(expected[1, 3, 520, 400], rel=1e-3)
    assert cell.divided == pytest.approx(cell.scores[400], abs=1e-4)


def test_an_edit_reads_again_only_from_the_first_token_that_it_touches(chat):
    run, read = chat.lab.run(LONG, new_tokens=6), []
    last = len(run.source) - 1
    cells = [lab.Cell("decoder", last, key, layer=1, head=2) for key in range(last - 20, last)]
    edits = lab.Intervention(hidden=[lab.Key("decoder", at) for at in range(450, last)], blocked=cells)
    with listening(lambda site, x: (site == ("decoder", 0, "q") and read.append(x.size(2))) or x):
        edited = chat.lab.edit(run, edits)
    assert sum(read) <= len(run.source) - 450 + 2 * 6
    whole = chat.lab.run(LONG, edits, new_tokens=6, details=True)
    assert_allclose(edited.attention["decoder"].weights, whole.attention["decoder"].weights, atol=1e-5)
    anew = chat.lab.edit(run, edits, along_new=True)
    assert anew.target.text.endswith(edited.output) and all(s.token == s.candidates[0][0] for s in anew.steps)


def test_a_next_turn_or_another_question_reads_only_what_is_new(chat):
    model, read = lab.load(chat.lab.name, "cpu", accelerate=True), []

    def rows_read(messages):
        read.clear()
        with listening(lambda site, x: (site == ("decoder", 0, "q") and read.append(x.size(2))) or x):
            run = model.run(messages, new_tokens=4)
        expected = torch.cat(chat.forward(run.target.ids[:-1]).attentions)
        assert_allclose(run.attention["decoder"].weights, expected, atol=1e-5)
        assert list(run.task.answer) == chat.reply(run.source.ids, 4)
        return sum(read)

    def asking(question):
        return [{"role": "user", "content": LONG[0]["content"].replace("Who runs?", question)}]

    first = model.run(LONG, new_tokens=4)
    assert rows_read([*LONG, {"role": "assistant", "content": "A cat."}, {"role": "user", "content": "Why?"}]) < 50
    assert rows_read(asking("What was good?")) < 50
    # It holds no Run alive, and uses none that other weights made.
    del first
    assert rows_read(asking("Who likes tea?")) > 500
    held = model.run(asking("Who saw?"), new_tokens=4)
    model.model.lm_head.weight.data *= 2
    assert held.kept and rows_read(asking("Which door?")) > 500


def test_past_their_limits_weights_and_texts_are_refused_with_the_way_out(chat, monkeypatch):
    monkeypatch.setattr(long_attention, "MOST_WEIGHTS", 10**6)
    run = chat.lab.run(LONG, new_tokens=1)
    attention = run.attention["decoder"]
    with pytest.raises(lab.InputError, match=r"rows.*head"):
        attention.weights  # noqa: B018
    with pytest.raises(lab.InputError, match="from 0 to"):
        attention.rows([len(attention.queries)])
    strongest, weight = lab.find_heads(run, "decoder", 40, 3)[0]
    assert weight == pytest.approx(attention.head(strongest.layer, strongest.head)[40, 3], abs=1e-6)
    with pytest.raises(lab.InputError, match=r"\d{4} tokens.*limit"):
        chat.lab.run([{"role": "user", "content": "x" * 9000}])


@pytest.mark.parametrize(
    "messages", [[], ["tea"], [{"role": "cat", "content": "tea"}], [{"role": "user", "content": " "}]]
)
def test_a_malformed_conversation_is_refused(chat, messages):
    with pytest.raises(lab.InputError):
        chat.lab.run(messages)


def test_a_reply_streams_and_can_be_stopped(chat):
    texts, layers = [], []
    chat.lab.keep_answers()
    run = chat.lab.run(
        SHORT,
        new_tokens=8,
        stream=lambda text: texts.append(text) or len(texts) == 3,
        progress=lambda *told: layers.append(told),
    )
    assert (len(run.steps), texts[-1], layers) == (3, run.output, [(1, 2), (2, 2)])
    assert len(chat.lab.run(SHORT, new_tokens=8).steps) == 8


@pytest.mark.parametrize("messages", [SHORT, LONG])
def test_a_sources_drop_is_what_a_whole_pass_with_that_mask_gives(chat, messages):
    run = chat.lab.run(messages, new_tokens=5)
    found, ids, sinks = (
        lab.sources(chat.lab, messages, new_tokens=5),
        run.target.ids,
        lab.find_sinks(run.attention["decoder"]),
    )
    asked = next(at for at, each in enumerate(run.source.pieces) if each.start == run.source.text.index("Who"))

    def score(tokens):
        logits = chat.forward(ids[:-1], [at for at in tokens if at not in sinks], asked).logits[0, -5:]
        return float(logits.log_softmax(dim=-1)[range(5), ids[-5:]].sum())

    assert {each.text for each in found} - {"user"} == set(FACTS) and found[0].drop == max(each.drop for each in found)
    for each in (*found[:3], found[-1]):
        assert each.drop == pytest.approx(score(()) - score(each.tokens), abs=1e-3)
        assert (
            each.text
            == run.source.text[each.start : each.end]
            == messages[each.message]["content"][each.offset :][: len(each.text)]
        )


@pytest.mark.parametrize(
    ("text", "sentences", "question"),
    [
        ("Dr. Ng paid 3.5 euros. J. Bell left!\nA list\n\nBe brief. Who paid?", 5, "Be brief. Who paid?"),
        ("Who paid?\n\nThe cat did. It was rich.", 3, "Who paid?"),
        ("The cat paid. It was rich. Who paid?", 3, "Who paid?"),
        ("The cat paid. It was rich.", 2, ""),
    ],
)
def test_sentences_and_the_question_are_found(chat, text, sentences, question):
    source = chat.lab.prepare_unanswered([{"role": "user", "content": text}]).source
    found = sentences_of(source)
    assert (len(found), " ".join(each.text for each in question_in(source, found))) == (sentences, question)


def test_a_notice_that_nothing_matters_names_the_part_that_was_not_tried(chat, monkeypatch):
    monkeypatch.setattr(sys.modules[lab.sources.__module__], "SMALL_DROP", np.inf)
    monkeypatch.setattr(sys.modules[lab.sources.__module__], "SMALL_SHARE", np.inf)
    assert "“We flew to”, which was not hidden" in lab.sources(chat.lab, "It rained. We flew to").notice
    assert "not hidden" not in lab.sources(chat.lab, "It rained. We flew.").notice


def test_a_sink_is_found_wherever_it_is(made_run):
    weights = np.tril(np.ones((30, 30)))
    weights[5:, 5], weights[20:22, 11] = 30, 90
    run = made_run("a " * 30, encoder=(weights / weights.sum(axis=1, keepdims=True))[None, None])
    assert lab.find_sinks(run.attention["encoder"]) == [5]


def test_a_translators_and_a_classifiers_sources_are_words(tiny_translating, tiny_classifying):
    found = lab.sources(tiny_translating, "I like tea.")
    run = tiny_translating.run(
        "I like tea.", lab.Intervention(hidden=[lab.Key("encoder", at) for at in found[0].tokens])
    )
    before, after = (sum(np.log(step.probability) for step in each.steps) for each in (run.before, run))
    assert found.by_words and found[0].drop == pytest.approx(before - after, abs=1e-3)
    by_start = sorted(lab.sources(tiny_classifying, "I like tea."), key=lambda each: each.start)
    assert [each.text for each in by_start] == ["I", "like", "tea", "."]
    assert [-each.drop for each in by_start] == pytest.approx(
        lab.hiding_effects(tiny_classifying, "I like tea.").change
    )


def test_head_examples_are_each_texts_strongest_cell(tiny_translating):
    found = lab.head_examples(tiny_translating, lab.Head("encoder", 1, 2), FACTS, count=3)
    assert len(found) == 3 and found[0].weight >= found[1].weight >= found[2].weight
    for each in found:
        weights = tiny_translating.run(each.text).attention["encoder"].weights[1, 2]
        assert each.weight == weights[each.query, each.key] == pytest.approx(weights[1:-1, 1:-1].max())


@pytest.mark.full
def test_real_models_name_their_sources_and_their_heads(hub_folder):
    chat = lab.load(hub_folder("HuggingFaceTB/SmolLM2-135M-Instruct"), "cpu")
    text = "The market opens at six. A tram runs to the old town. The baker lives in Lviv. It rained all week."
    run = chat.run(
        [{"role": "user", "content": text + "\n\nAnswer in one sentence. Where does the baker live?"}], new_tokens=12
    )
    found = lab.sources(chat, run)
    assert "Lviv" in run.output and (found[0].text, found.notice) == ("The baker lives in Lviv.", None)
    assert lab.sources(
        chat, [{"role": "user", "content": text + "\n\nWhat is the capital of France?"}], new_tokens=7
    ).notice
    examples = lab.head_examples(lab.load(hub_folder("openai-community/gpt2"), "cpu"), lab.Head("decoder", 4, 11))
    assert all(each.key == each.query - 1 for each in examples)


def test_in_a_long_text_only_groups_that_matter_are_taken_apart(chat, monkeypatch):
    module, run = sys.modules[lab.sources.__module__], chat.lab.run(LONG, new_tokens=5)
    exact = {each.start: each.drop for each in lab.sources(chat.lab, run)}
    monkeypatch.setattr(module, "MANY", 8)
    monkeypatch.setattr(module, "NEGLIGIBLE", 0)
    assert {each.start: each.drop for each in lab.sources(chat.lab, run)} == pytest.approx(exact, abs=1e-4)
    monkeypatch.setattr(module, "NEGLIGIBLE", 1000)
    assert len({each.drop for each in lab.sources(chat.lab, run)}) <= len(exact) / module.GROUP
