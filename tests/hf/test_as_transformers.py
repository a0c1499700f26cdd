"""A table of architectures and odd texts: the lab reads, writes and scores as transformers does, edits included."""

import functools
import json
import shutil

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.torch import save_file

import attention_lab as lab
from attention_lab.runners.samples import sample_picture

transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

WRITERS = {
    "GPT-2": ("GPT2LMHeadModel", "bytes", {}),
    "GPT-2, scaled by layer": ("GPT2LMHeadModel", "bytes", {"scale_attn_by_inverse_layer_idx": True}),
    "OPT": ("OPTForCausalLM", "bytes", {}),
    "Mistral, with a window": ("MistralForCausalLM", "bytes", {"sliding_window": 8}),
    "Llama": ("LlamaForCausalLM", "byte fallback", {}),
    "Qwen3": ("Qwen3ForCausalLM", "bytes", {}),
    "GPT-NeoX": ("GPTNeoXForCausalLM", "bytes", {"hidden_size": 32}),
    "GPT-Neo, with no interface": ("GPTNeoForCausalLM", "bytes", {}),
    "BLOOM, with no interface": ("BloomForCausalLM", "bytes", {"tie_word_embeddings": False}),
    "T5": ("T5ForConditionalGeneration", "sentinels", {}),
    "mT5": ("MT5ForConditionalGeneration", "sentinels", {}),
    "BART": ("BartForConditionalGeneration", "framed bytes", {}),
    "Marian": ("MarianMTModel", "marian", {}),
    "Marian, two vocabularies": ("MarianMTModel", "two vocabularies", {}),
}
READERS = {
    "RoBERTa": ("RobertaForMaskedLM", "framed bytes", {}),
    "MPNet, with no interface": ("MPNetForMaskedLM", "framed bytes", {}),
    "DeBERTa, with no interface": ("DebertaForMaskedLM", "framed bytes", {}),
    "DeBERTa-v2, with no interface": ("DebertaV2ForMaskedLM", "framed bytes", {}),
    "ELECTRA": ("ElectraForMaskedLM", "words", {}),
    "ModernBERT": ("ModernBertForMaskedLM", "framed bytes", {}),
}
TABLE = WRITERS | READERS
TEXTS = [
    "The cat saw the dog.\n",
    "  tea \t tea  ",
    "<s>tea</s> like\r\n\n",
    "Grüße 🙂 don’t… ﬁ Кіт 喝茶。",
    ">>ukr<< a·b <extra_id_0> <unk>",
]
LONG = "The cat saw the dog, but not the very good film."


class Pair:
    """A model in the lab, and transformers' own beside it."""

    def __init__(self, folder, architecture):
        self.lab, self.tokenizer = lab.load(folder, "cpu"), transformers.AutoTokenizer.from_pretrained(folder)
        self.fresh = lambda: getattr(transformers, architecture).from_pretrained(folder, attn_implementation="eager")
        self.reference = self.fresh().requires_grad_(False)
        self.given = {"new_tokens": 6} if "new_tokens" in self.lab.can.accepts else {}

    def run(self, text, edits=None, **more):
        return self.lab.run(text, edits, **self.given, **more)

    def forward(self, run, reference=None, **more):
        inputs = {"input_ids": run.target[:-1] if self.given else run.source}
        if "cross" in run.attention:
            inputs["decoder_input_ids"] = run.target[:-1]
        ids = {name: torch.tensor([each.ids]) for name, each in inputs.items()}
        with torch.no_grad():
            return (reference or self.reference)(**ids, output_attentions=True, **more)

    def same_weights(self, run, found):
        for kind, attention in run.attention.items():
            layers = found[f"{kind}_attentions" if "cross" in run.attention else "attentions"]
            assert_allclose(attention.weights, torch.cat(layers), atol=2e-4)

    def generate(self, run, reference=None):
        """The new ids, as many as the lab may write."""
        prompt, inputs = run.task.prompt, self.tokenizer(run.source.text, return_tensors="pt")
        settings = {"do_sample": False, "num_beams": 1, "forced_eos_token_id": None, "max_new_tokens": prompt.count}
        return (reference or self.reference).generate(**inputs, **settings)[0, len(prompt.start) :].tolist()

    def decode(self, ids, run):
        """What they add to the text before them."""
        frame = {self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, self.tokenizer.pad_token_id}
        start = run.task.prompt.start
        before, after = (
            self.tokenizer.decode([it for it in each if it not in frame]) for each in (start, [*start, *ids])
        )
        return after[len(before) :]


@pytest.fixture(scope="module")
def pair_of(tiny_hub):
    @functools.cache
    def pair(name):
        architecture, tokens, config = TABLE[name]
        return Pair(tiny_hub(architecture, tokens, **config), architecture)

    return pair


@pytest.mark.parametrize("name", TABLE)
def test_odd_texts_are_read_untrimmed_and_get_the_weights_of_eager_attention(pair_of, name):
    pair = pair_of(name)
    for text in TEXTS:
        run = pair.run(text, **{"target": " Я люблю чай.\n"} if "target" in pair.lab.can.accepts else {})
        assert (run.source.text, run.source.ids) == (text, pair.tokenizer(text)["input_ids"])
        if "cross" in run.attention:
            assert run.target.ids[1:] == pair.tokenizer(text_target=run.target.text)["input_ids"]
        pair.same_weights(run, pair.forward(run))
        for attention in run.attention.values():
            assert_allclose(lab.by_word(attention)[0].sum(axis=-1), 1, atol=1e-5)


@pytest.mark.parametrize("name", WRITERS)
def test_the_answer_is_written_decoded_and_scored_as_by_transformers(pair_of, name):
    pair = pair_of(name)
    run = pair.run(TEXTS[0])
    expected = pair.generate(run)
    assert (list(run.task.answer), run.output) == (expected, pair.decode(expected, run))
    p = pair.forward(run).logits[0].softmax(dim=-1)
    assert_allclose([step.probability for step in run.steps], p[range(len(p)), run.target.ids[1:]], atol=1e-4)


@pytest.mark.parametrize("name", WRITERS)
def test_under_edits_the_cache_writes_what_whole_passes_write(pair_of, name):
    pair = pair_of(name)
    plain = pair.run(LONG)
    hidden = [lab.Key("decoder", len(plain.source) - 2 if pair.given else 0)]
    edits = lab.Intervention(hidden=hidden, heads_off=[lab.Head("decoder", 0, 1)], temperature=0.5)
    run = pair.lab.edit(plain, edits, along_new=True)
    written = run.task.answer
    assert (
        run.output == pair.decode(written, run) == pair.lab.edit(plain, edits).output and written != plain.task.answer
    )
    # One uncached pass over what was written finds each token the likeliest after those before it.
    whole = pair.lab.logits(run.task, pair.lab.editor(run.task, edits))[0, -len(written) :]
    assert whole[range(len(written)), written].tolist() == pytest.approx(whole.amax(dim=-1).tolist(), abs=1e-4)


@pytest.mark.parametrize("name", [name for name in TABLE if not name.startswith(("T5", "mT5", "GPT-Neo,", "DeBERTa"))])
def test_without_scaling_the_scores_are_larger_by_the_root_of_d_k(pair_of, name):
    run = pair_of(name).run("I like tea.", lab.Intervention(scaling=False), details=True)
    kind = next(iter(run.attention))
    after, before = (each.attention[kind].details for each in (run, run.before))
    root = before.q.shape[-1] ** 0.5
    assert (after.divisor, before.divisor) == pytest.approx((1, root))
    bias = np.zeros_like(before.scores) if before.position_bias is None else before.position_bias
    seen = run.attention[kind].mask
    assert_allclose((after.scores - bias)[0][seen[0]], root * (before.scores - bias)[0][seen[0]], atol=1e-4)
    assert_allclose(before.scores[seen], (before.q @ before.k.mT / before.divisor + bias)[seen], atol=1e-4)


def test_a_model_that_never_scales_says_that_the_switch_does_nothing(pair_of):
    assert "unscaled" in pair_of("T5").run("tea", lab.Intervention(scaling=False)).notices


def test_a_window_of_the_models_own_is_drawn_and_is_not_taken_for_padding(pair_of):
    run = pair_of("ModernBERT").run(LONG, lab.Intervention(padding_mask=False))
    attention = run.attention["encoder"]
    assert attention.mask[0].all() and not attention.mask[1, 0, 0, 3:].any()
    assert_allclose(attention.weights, run.before.attention["encoder"].weights)


@pytest.mark.parametrize("name", ["BART", "Marian"])
@pytest.mark.parametrize("stack", ["encoder", "decoder"])
def test_positions_off_is_a_table_of_zeros(pair_of, name, stack):
    pair = pair_of(name)
    run, reference = pair.run("I like tea.", lab.Intervention(positions_off=[stack])), pair.fresh()
    getattr(reference.model, stack).embed_positions.weight.data.zero_()
    pair.same_weights(run, pair.forward(run, reference))
    assert run.output == pair.decode(pair.generate(run, reference), run)
    assert not np.allclose(run.attention[stack].weights, run.before.attention[stack].weights, atol=1e-3)


@pytest.mark.parametrize("name", ["BART", "Marian", "RoBERTa", "MPNet, with no interface"])
def test_a_hidden_source_token_is_a_zero_in_the_attention_mask(pair_of, name):
    pair = pair_of(name)
    run = pair.run("I like tea.", lab.Intervention(hidden=[lab.Key("encoder", 2)]))
    pair.same_weights(run, pair.forward(run, attention_mask=(torch.arange(len(run.source)) != 2)[None].long()))


@pytest.mark.parametrize("name", ["GPT-2", "BART", "Marian"])
def test_a_models_own_generation_settings_hold_and_the_run_says_when_they_overrule(pair_of, tmp_path, name):
    plain = pair_of(name)
    folder = shutil.copytree(plain.lab.name, tmp_path / "model")
    first = plain.run("I like tea.")
    rules = {"bad_words_ids": [[first.task.answer[0]]], "no_repeat_ngram_size": 2, "repetition_penalty": 1.5}
    rules |= {"min_length": 14, "max_length": 512, "num_beams": 4, "do_sample": True, "use_cache": False}
    rules |= {"forced_bos_token_id": 2} if name == "BART" else {}
    file = folder / "generation_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | rules | {"_from_model_config": False}))
    pair = Pair(folder, TABLE[name][0])
    run = pair.run("I like tea.")
    assert list(run.task.answer) == pair.generate(run) != list(first.task.answer)
    assert "overruled" in run.notices and "overruled" not in first.notices


@pytest.mark.parametrize("name", ["Marian", "Marian, two vocabularies"])
def test_marian_has_whole_words_in_both_languages(pair_of, name):
    model = pair_of(name).lab
    run = model.run("The  ﬁlm chased Grüße 🙂</s> tea.", target="Кіт любить чай.")
    _, queries, keys = lab.by_word(run.attention["cross"])
    assert keys == ["The", "ﬁlm", "chased", "Grüße", "🙂", "</s>", "tea", ".", "</s>"]
    assert queries == ["<pad>", "Кіт", "любить", "чай", "."]
    assert "".join(model.run("The cat", target="чай").source.labels).replace("·", "").replace("␣", "") == "Thecat</s>"
    assert (run.output, model.can.languages, model.translates) == ("Кіт любить чай.", ("en", "uk"), True)


@pytest.mark.parametrize("kept", ["model.shared", "model.decoder.embed_tokens", "lm_head"])
def test_a_conversion_may_keep_the_shared_matrix_under_any_one_of_its_names(pair_of, tmp_path, kept):
    pair = pair_of("Marian")
    folder, weights = shutil.copytree(pair.lab.name, tmp_path / "converted"), pair.reference.state_dict()
    shared = weights["lm_head.weight"].data_ptr()
    once = {name: each for name, each in weights.items() if each.data_ptr() != shared or name == f"{kept}.weight"}
    (folder / "model.safetensors").unlink()
    save_file(once, folder / "model.safetensors", {"format": "pt"})
    run = lab.load(folder, "cpu").run("I like tea.", target="чай")
    pair.same_weights(run, pair.forward(run))


def test_clips_own_kind_of_tokenizer_gives_readable_labels(tiny_hub):
    folder = tiny_hub("CLIPModel", "word ends")
    for model in (lab.load(folder, "cpu"), lab.load(transformers.CLIPModel.from_pretrained(folder))):
        run = model.run(sample_picture("clock"), captions=["A cat, hat", "tea"])
        assert run.target.labels == ["<|startoftext|>", "a", "cat", ",", "h", "·at", "<|endoftext|>"]


def test_a_marian_for_several_languages_asks_for_a_code(tiny_hub):
    model = lab.load(tiny_hub("MarianMTModel", "language codes"), "cpu")
    assert ">>ukr<<" in model.run("tea", target="чай").notices["no_language"]
    run = model.run(">>ukr<< tea", target="чай")
    assert "no_language" not in run.notices and lab.by_word(run.attention["encoder"])[2] == [">>ukr<<", "tea", "</s>"]


def test_sentinels_stay_in_an_answer(pair_of):
    answer = "<extra_id_0> cat<extra_id_1> door"
    assert pair_of("T5").run("The <extra_id_0> runs to the <extra_id_1>.", target=answer).output == answer


def test_t5_with_no_task_says_which_prefixes_it_knows(tiny_hub, tmp_path):
    file = shutil.copytree(tiny_hub("T5ForConditionalGeneration"), tmp_path / "t5") / "config.json"
    tasks = {"task_specific_params": {"de": {"prefix": "translate English to German: "}}}
    file.write_text(json.dumps(json.loads(file.read_text()) | tasks))
    model = lab.load(file.parent, "cpu")
    for text in ("I like tea.", "Note: tea", "translate English to Ukrainian: tea"):
        assert '"translate English to German:"' in model.run(text, target="Tee").notices["no_prefix"]
    for text in ("Translate English to German: tea", "sst2 sentence: tea", "I like <extra_id_0>."):
        assert "no_prefix" not in model.run(text, target="Tee").notices


@pytest.mark.parametrize(
    "config",
    [
        {"num_labels": 3},
        {"num_labels": 3, "problem_type": "multi_label_classification"},
        {"num_labels": 1},
        {"num_labels": 1, "problem_type": "regression"},
        {"num_labels": 2, "problem_type": "regression"},
    ],
    ids=str,
)
def test_a_classifier_is_scored_as_by_the_pipeline(tiny_hub, config):
    folder = tiny_hub("BertForSequenceClassification", **config)
    model, pipeline = lab.load(folder, "cpu"), transformers.pipeline("text-classification", str(folder), device="cpu")
    run = model.run("I like tea.", lab.Intervention(heads_off=[lab.Head("encoder", 0)]))
    scores, logits = (
        {each["label"].lower(): each["score"] for each in pipeline("I like tea.", top_k=None, **how)}
        for how in ({}, {"function_to_apply": "none"})
    )
    regression = config.get("problem_type") == "regression"
    assert run.before.probabilities == pytest.approx({} if regression else scores, abs=1e-5)
    if regression or len(scores) == 1:
        numbers = [float(part.split()[-1]) for part in run.before.output.split(", ")]
        assert numbers == pytest.approx([logits[label] for label in sorted(logits)], abs=1e-4)
        assert model.can.answers == "number" and run.output != run.before.output
    if regression:
        with pytest.raises(lab.InputError, match="no probability"):
            lab.prune(model, "I like tea.")
    assert lab.head_importance(model, "I like tea.")["encoder"].all()


def test_a_picture_with_several_labels_gets_a_sigmoid_for_each(tiny_hub):
    model = lab.load(tiny_hub("ViTForImageClassification", problem_type="multi_label_classification"), "cpu")
    run = model.run(sample_picture("clock"))
    logits = model.model(**model.processor(sample_picture("clock"), return_tensors="pt")).logits[0]
    assert_allclose(list(run.probabilities.values()), logits.sigmoid(), atol=1e-5)
    assert "multi_label" in run.notices


def test_a_limit_counts_only_the_positions_that_can_be_used(tiny_hub):
    model = lab.load(tiny_hub("RobertaForMaskedLM", max_position_embeddings=20, pad_token_id=1), "cpu")
    assert len(model.run("tea " * 16).source) == 18
    with pytest.raises(lab.InputError, match=r"19 tokens.*18"):
        model.run("tea " * 17)


def test_an_answer_ends_where_the_decoders_positions_do(tiny_hub):
    run = lab.load(tiny_hub("MarianMTModel", max_position_embeddings=16, eos_token_id=2), "cpu").run("I like tea.")
    assert len(run.steps) == 16 and "cut_off" in run.notices


def test_a_token_that_only_the_tokenizer_has_is_refused(tiny_hub):
    model = lab.load(tiny_hub("GPT2LMHeadModel", "bytes", vocab_size=267), "cpu")
    with pytest.raises(lab.InputError, match="has the token ĊĊ"):
        model.run("tea\n\n")


def test_heads_that_pass_through_a_norm_have_weights_to_show_but_no_arithmetic(tiny_hub):
    model = lab.load(tiny_hub("BitNetForCausalLM"), "cpu")
    assert model.run("I like").attention["decoder"].weights.shape == (2, 4, 2, 2)
    with pytest.raises(lab.InputError, match="not the arithmetic"):
        model.run("I like", details=True)


@pytest.mark.parametrize("name", ["GPT-2", "OPT", "T5", "Marian", "ModernBERT"])
def test_the_loaded_model_can_be_called_as_any_other(pair_of, name):
    pair = pair_of(name)
    run = pair.run("I like tea.")
    found = pair.forward(run, pair.lab.model)
    assert_allclose(found.logits, pair.forward(run).logits, atol=1e-4)
    pair.same_weights(run, found)


def test_changed_weights_change_what_is_written(tiny_hub):
    model = lab.load(tiny_hub("GPT2LMHeadModel"), "cpu")
    before = model.run("I like", new_tokens=3).output
    model.model.transformer.ln_f.weight.data.neg_()
    assert model.run("I like", new_tokens=3).output != before
