"""What `wrap` takes, and what it says when it cannot."""

import io
import itertools
from functools import partial
from types import SimpleNamespace

import pytest
import sentencepiece
import torch
from torch import nn

import attention_lab as lab
from attention_lab import InputError, Intervention, Mask

from . import styles
from .styles import END, GPT, SIZE, START, WIDTH, WORDS, Classifier, Custom, attend

pytestmark = pytest.mark.filterwarnings("ignore:enable_nested_tensor")
Translator = partial(styles.Translator, layers=1)
count = itertools.count()


class NeedsAngles(Classifier):
    def forward(self, ids, angles):
        return super().forward(ids) * angles.cos()


class NeedsAKey(Classifier):
    def forward(self, batch):
        return super().forward(batch["ids"]) * batch["angles"].cos()


def by_heads(x, count):
    return attend(x.unflatten(-1, (count, -1)).transpose(1, 2)).transpose(1, 2).flatten(2)


def causally(x):
    return nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True)


@pytest.fixture(scope="module")
def gpt():
    torch.manual_seed(0)
    return lab.wrap(GPT(layers=1), WORDS[1:])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: GPT, "has been built, such as MyModel.*not GPT"),
        (NeedsAngles, r"pass for angles.*call=lambda ids: module\(ids=ids, angles=\.\.\.\)"),
        (NeedsAKey, r"call=lambda ids: module\(dict\(ids=ids, angles=\.\.\.\)\)"),
        (lambda: nn.TransformerEncoderLayer(8, 2, 8), r"failed on ids of shape \[1, 7\].*takes vectors.*call="),
        (lambda: Custom(torch.relu), "found no attention"),
        (lambda: Custom(lambda x: attend(x + next(count))), "Python's or NumPy's"),
        (lambda: Custom(lambda x: attend(x[:, 1:])), r"\[1, 6, 6\].*for an input of 7 tokens"),
        (lambda: Custom(lambda x: attend(x.flip(1))), "not in their places"),
        (lambda: Custom(lambda x: by_heads(by_heads(x, 2), 3)), "have 2, 3 heads"),
        (lambda: Custom(lambda x: (x @ x.mT).softmax(-1).mT @ x), r"cannot follow.*test_wrapping.py:\d+"),
        (lambda: Custom(lambda x: sum(attend(x) for _ in x[0])), "loops over its tokens"),
        (lambda: Custom(lambda x: x.missing), r"AttributeError: .*'missing' \(<lambda>, test_wrapping.py:\d+\)"),
    ],
)
def test_a_module_that_cannot_be_shown_rightly_is_refused_with_what_would_help(make, words):
    module = make()
    with pytest.raises(InputError, match=words):
        lab.wrap(module, WORDS)
    assert getattr(module, "training", True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tokenizer": "bert-base-uncased"}, "not str"),
        ({"labels": ["yes", "no"]}, "2 labels, and the model gives 20"),
        ({"labels": ["a", "a"]}, "given twice"),
        ({"end": SIZE}, "end is 20; it must be from 0 to 19"),
        ({"examples": "1 2"}, "examples must be a list"),
        ({"examples": ["a cat"]}, "'a' is not one"),
        ({"call": lambda module, source, target: None}, r"It must take \(ids\) or \(source, target\)"),
        ({"call": lambda ids: ids}, "found no logits"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    with pytest.raises(InputError, match=words):
        lab.wrap(Custom(attend), **options)


def test_a_translator_must_give_logits_and_needs_a_start_only_to_write():
    module = Translator()
    with pytest.raises(InputError, match=r"module\.generator"):
        lab.wrap(
            module, call=lambda source, target: module.decoder.embedding.weight[:1] * module(source, target)[..., :1]
        )
    model = lab.wrap(module)
    with pytest.raises(InputError, match="start="):
        model.run("4 5 6")
    assert model.run([4, 5, 6], target="2 7 8").attention["cross"].query_tokens == ["2", "7"]
    run = lab.wrap(module, start=START, end=END).run(torch.tensor([[4, 5, 6]]), target="7 8")
    assert run.target.ids == [START, 7, 8, END]


def test_a_decoder_that_shifts_its_own_target_is_not_drawn_one_row_out():
    module = Translator()
    with pytest.raises(InputError, match="not in their places"):
        lab.wrap(module, call=lambda source, target: module(source, nn.functional.pad(target, (1, -1), value=START)))


def test_each_side_may_have_its_own_words():
    german = {"[SOS]": 5, "[EOS]": 6, "Katze": 7, "Hund": 8}
    run = lab.wrap(Translator(), WORDS, target_tokenizer=german).run("a zebra </s>", target="Hund")
    assert (run.source.ids, run.target.ids) == ([4, 0, END], [5, 8, 6])
    assert run.attention["cross"].key_tokens == ["a", "<unk>", "</s>"]


@pytest.mark.parametrize(
    ("text", "given", "words"),
    [
        (" ", {}, "Type a sentence"),
        ("a zebra", {}, "does not know 'zebra'. Some that it knows: a b c"),
        ("a " * 17, {}, "17 tokens, and this model's limit is 16"),
        ("a " * 16, {"new_tokens": 2}, "would pass this model's limit"),
        ("a", {"temperature": -1}, "temperature is -1"),
        (torch.tensor([[4, 5], [6, 7]]), {}, "one sentence at a time"),
        ([3, 20], {}, "embedding ends at 19"),
        ("a b", {"intervention": Intervention(masks=[Mask("decoder", "none")])}, "last position's logits"),
        ("a b", {"intervention": Intervention(positions_off=["decoder"])}, "Positions can be switched off only"),
    ],
)
def test_an_input_or_an_edit_that_cannot_be_right_is_refused(gpt, text, given, words):
    with pytest.raises(InputError, match=words):
        gpt.run(text, **given)


def test_sampling_repeats_with_its_seed(gpt):
    first, again, other = (gpt.run("a", new_tokens=4, temperature=2, seed=seed).target.ids for seed in (1, 1, 2))
    assert first == again != other
    assert gpt.run("a", new_tokens=4, temperature=2, top_k=1).output == gpt.run("a", new_tokens=4).output


def test_its_examples_and_a_single_token_can_be_run(gpt):
    assert len(gpt.examples) == 3
    for text in (*gpt.examples, "a"):
        assert gpt.run(text, details=True).source.labels == text.split()


def test_head_roles_are_measured_on_texts_that_it_can_read(gpt):
    assert lab.head_roles(gpt)["decoder"].sentences == len(gpt.examples)


def test_a_model_that_cuts_its_input_short_is_not_drawn_under_the_wrong_labels():
    with pytest.raises(InputError, match="cut a long input short"):
        lab.wrap(Custom(lambda x: attend(x[:, -8:]).mean(dim=1))).run([4] * 9)


def test_scores_that_are_no_product_have_weights_and_edits_but_no_arithmetic():
    model = lab.wrap(Custom(lambda x: (-torch.cdist(x, x)).softmax(-1) @ x))
    x = model.model.embedding.weight.detach()[4:7]
    weights = model.run("4 5 6", Intervention(temperature=4)).attention["encoder"].weights[0, 0]
    torch.testing.assert_close(torch.tensor(weights), (-torch.cdist(x, x) / 4).softmax(-1))
    for given in ({"details": True}, {"intervention": Intervention(scaling=False)}):
        with pytest.raises(InputError, match="could not find"):
            model.run("4 5 6", **given)


def test_nan_is_refused_and_not_drawn():
    with pytest.raises(InputError, match="NaN"):
        lab.wrap(Translator(bug="inverted"), WORDS).run("a b", target="c")


def test_a_list_of_characters_reads_characters():
    model = lab.wrap(Custom(causally, size=3, outputs=3), list("\n a"))
    run = model.run("a\na ", new_tokens=2)
    assert run.source.labels == ["a", "↵", "a", "␣"]
    assert run.target.text == "a\na " + run.output
    assert len(run.output) == 2


def test_a_tiktoken_encoding_reads_any_text_and_writes_it_back():
    tiktoken = pytest.importorskip("tiktoken")
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"at": 256, b" c": 257, b" cat": 258}
    special = {"<|endoftext|>": 259}
    encoding = tiktoken.Encoding("tiny", pat_str=r" ?\S+|\s+", mergeable_ranks=ranks, special_tokens=special)
    run = lab.wrap(Custom(causally, 260, 260), encoding).run("a cat ü", new_tokens=2)
    assert run.source.ids == encoding.encode("a cat ü")
    assert run.source.labels[:3] == ["a", "cat", "␣"]
    assert run.source.text[run.source.pieces[1].start : run.source.pieces[1].end] == "cat"
    assert run.target.text == encoding.decode([each for each in run.target.ids if each != 259])


def test_a_tokenizer_of_the_users_own_is_asked_and_its_table_names_the_tokens():
    table = {word: at for at, word in enumerate(WORDS)}
    own = SimpleNamespace(
        word2idx=table,
        encode=lambda text: [START, *(table[word] for word in text.lower().split())],
        decode=lambda ids: " ".join(WORDS[each] for each in ids),
    )
    model = lab.wrap(Classifier(), own)
    assert model.run("A b").source.labels == ["<s>", "a", "b"]
    with pytest.raises(InputError, match="could not read this text: KeyError: 'zebra'"):
        model.run("a zebra")
    assert lab.wrap(Classifier(), SimpleNamespace(stoi=table)).run("a b").source.ids == [4, 5]


def test_a_tokenizer_made_from_a_table_has_its_special_tokens_known_by_name():
    from tokenizers import Tokenizer, models

    words = ["[UNK]", "[PAD]", "[SOS]", "[EOS]", *WORDS[4:]]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "[UNK]"))
    run = lab.wrap(Translator(), tokenizer).run("a", target="b", pad_to=2)
    assert (run.source.labels, run.target.labels) == (["a", "[PAD]"], ["[SOS]", "b", "[EOS]"])


def test_a_module_with_no_batch_axis_opens():
    module = Custom(lambda x: (x @ x.t() / WIDTH**0.5).softmax(dim=1) @ x)
    expected = module(torch.tensor([4, 5])).softmax(dim=1).amax(dim=1).tolist()
    assert [step.probability for step in lab.wrap(module, WORDS).run("a b").steps] == pytest.approx(expected)


def test_a_word_outside_the_vocabulary_gets_a_notice():
    model = lab.wrap(Translator(), WORDS)
    assert model.run("a zebra", target="gnu").notices["outside_vocabulary"].endswith(": zebra, gnu")
    assert "outside_vocabulary" not in model.run("a <unk>", target="b").notices


def test_a_model_whose_tokens_never_meet_opens_and_says_so_in_place_of_a_run():
    model = lab.wrap(Custom(lambda x: attend(x.unflatten(-1, (3, -1))).flatten(2)), WORDS)
    with pytest.raises(InputError, match=r"not between its tokens \(attend, styles.py"):
        model.run("a b")


def test_a_sentencepiece_processor_keeps_its_own_special_ids():
    written = io.BytesIO()
    options = {"vocab_size": 20, "hard_vocab_limit": False, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(["a cat sat"] * 9), model_writer=written, **options)
    processor = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
    run = lab.wrap(Translator(), processor).run("a cat?", target="sat")
    assert run.source.ids == processor.encode("a cat?")
    assert not any(piece.special for piece in run.source.pieces)
    assert run.target.ids == processor.encode("sat", add_bos=True, add_eos=True)


@pytest.mark.parametrize("bare", [False, True])
def test_a_hugging_face_tokenizer_adds_its_own_special_tokens(tiny_hub, bare):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tiny_hub("BertForMaskedLM"))
    module = Custom(attend, len(tokenizer), len(tokenizer))
    run = lab.wrap(module, tokenizer.backend_tokenizer if bare else tokenizer).run("The [MASK] runs")
    assert run.source.labels == ["[CLS]", "The", "[MASK]", "runs", "[SEP]"]
    expected = module(torch.tensor([run.source.ids]))[0, 2].softmax(-1).max().item()
    assert [step.probability for step in run.steps] == [pytest.approx(expected, abs=1e-5)]


@pytest.mark.full
@pytest.mark.parametrize(
    "name",
    ["GPT2LMHeadModel", "LlamaForCausalLM", "Gemma2ForCausalLM", "BertForMaskedLM", "T5ForConditionalGeneration"],
)
def test_hugging_faces_code_gives_its_eager_weights_and_gets_no_finding(tiny_hub, name):
    transformers = pytest.importorskip("transformers")
    module = getattr(transformers, name).from_pretrained(tiny_hub(name), attn_implementation="eager")
    source, target = torch.tensor([[9, 10, 11, 12]]), torch.tensor([[0, 13]])
    if name.startswith("T5"):
        model = lab.wrap(module, call=lambda source, target: module(source, decoder_input_ids=target), start=0)
        weights = model.run(source, target=[13, 14]).attention["cross"].weights
        expected = module(source, decoder_input_ids=target, output_attentions=True).cross_attentions
    else:
        model = lab.wrap(module)
        (weights,) = (each.weights for each in model.run(source).attention.values())
        expected = module(source, output_attentions=True).attentions
    torch.testing.assert_close(torch.tensor(weights), torch.cat(expected))
    assert lab.diagnose(model) == []


def test_a_model_with_no_output_layer_has_attention_and_no_answer():
    run = lab.wrap(Classifier(None, outputs=WIDTH), WORDS).run("a b")
    assert (run.output, list(run.notices)) == ("", ["no_head"])


@torch.no_grad()
def test_the_outputs_can_be_numbers_or_labels_with_a_sigmoid_each():
    module, names = styles.Classifier(outputs=3).eval(), ["x", "y", "z"]
    own = module(torch.tensor([[WORDS.index("a"), WORDS.index("b")]]))[0]
    numbers, shares = (lab.wrap(module, WORDS, labels=names, outputs=each) for each in ("numbers", "sigmoid"))
    assert numbers.run("a b").numbers == pytest.approx(dict(zip(names, own.tolist(), strict=True)), abs=1e-5)
    assert lab.attribution(numbers, "a b", answer="y").total == pytest.approx(float(own[1]), abs=1e-3)
    assert list(shares.run("a b").probabilities.values()) == pytest.approx(own.sigmoid().tolist(), abs=1e-5)
    with pytest.raises(lab.InputError, match="does not fit this model"):
        lab.wrap(styles.Builtin(), WORDS, outputs="numbers")
    with pytest.raises(lab.InputError, match="sigmoid, numbers"):
        lab.wrap(module, WORDS, outputs="regression")


@torch.no_grad()
def test_one_output_is_a_number_with_its_name_or_after_a_sigmoid_a_probability():
    module = styles.Classifier(outputs=1).eval()
    own = module(torch.tensor([[WORDS.index("a"), WORDS.index("b")]]))
    assert lab.wrap(module, WORDS, labels=["stars"]).run("a b").numbers == {
        "stars": pytest.approx(own.item(), abs=1e-5)
    }
    squashed = lab.wrap(module, WORDS, call=lambda ids: module(ids).sigmoid()).run("a b")
    assert squashed.probabilities["1"] == pytest.approx(own.sigmoid().item(), abs=1e-5)
