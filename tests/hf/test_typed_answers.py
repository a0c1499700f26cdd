"""Spans, tags, similarities and numbers: each against transformers' own model, with hooks written by hand."""

import json
import shutil
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose

import attention_lab as lab
from attention_lab.runs.sentence import Piece, Sentence
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs import explore

TEXT, OTHER, PAIR = "The cat saw the dog.", "The dog saw the cat.", "A cat runs to the door."
TAGS = ("O", "B-PER", "I-PER", "B-LOC")


class Case:
    """`logits` gives the reference's [step, choice]."""

    def __init__(self, folder, architecture, given):
        self.lab, self.given = lab.load(folder, "cpu"), given
        self.reference = getattr(transformers, architecture).from_pretrained(folder).requires_grad_(False)
        self.tokenizer, self.type = transformers.AutoTokenizer.from_pretrained(folder), self.lab.can.answers

    def forward(self, *texts):
        return self.reference(**self.tokenizer(*texts, return_tensors="pt"))

    def logits(self, text=TEXT):
        if self.type == "similarity":
            first, second = (self.forward(each)[0].mean(dim=1) for each in (text, PAIR))
            return torch.tensor([[torch.cosine_similarity(first, second), 0]])
        found = self.forward(text, *self.given.values())
        if self.type == "span":
            return torch.cat([found.start_logits, found.end_logits])
        return found.logits[0, 1:-1] if self.type == "tags" else torch.tensor([[found.logits, 0]])

    @contextmanager
    def heads(self, layer, change):
        """`change` gets [position, head, d_k] as W_O is about to read it."""
        w_o = self.reference.base_model.encoder.layer[layer].attention.output.dense
        with w_o.register_forward_pre_hook(lambda _, x: change(x[0][0].unflatten(1, (4, -1)).clone()).flatten(1)[None]):
            yield


def sentence_encoder(tiny_hub, folder, architecture, tokens=None, **pooling):
    shutil.copytree(tiny_hub(architecture, tokens), folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling or {"pooling_mode_mean_tokens": True}))
    (folder / "modules.json").write_text(json.dumps([{"type": "sentence_transformers.models.Pooling"}]))
    return folder


@pytest.fixture(scope="module")
def cases(tiny_hub, tmp_path_factory):
    tagger = shutil.copytree(tiny_hub("BertForTokenClassification", num_labels=4), tmp_path_factory.mktemp("t") / "t")
    transformers.AutoConfig.from_pretrained(tagger, id2label=dict(enumerate(TAGS))).save_pretrained(tagger)
    number = tiny_hub("BertForSequenceClassification", num_labels=1, problem_type="regression")
    found = [
        Case(tiny_hub("BertForQuestionAnswering"), "BertForQuestionAnswering", {"pair": PAIR}),
        Case(tagger, "BertForTokenClassification", {}),
        Case(sentence_encoder(tiny_hub, tmp_path_factory.mktemp("s") / "s", "BertModel"), "BertModel", {"pair": PAIR}),
        Case(number, "BertForSequenceClassification", {}),
    ]
    return {case.type: case for case in found}


@pytest.fixture(params=["span", "tags", "similarity", "number"])
def case(request, cases):
    return cases[request.param]


def test_a_span_is_the_likeliest_pair_inside_the_context(cases):
    case = cases["span"]
    run, logits = case.lab.run(TEXT, pair=PAIR), case.logits()
    context = range(8, len(run.source) - 1)
    _, first, last = max((logits[0, a] + logits[1, b], a, b) for a in context for b in context if a <= b)
    assert run.output.replace(".", " .").split() == run.source.labels[first : last + 1]
    (mark,), shares = run.marks, logits[:, context].softmax(dim=-1)
    assert run.source.text[mark.start : mark.end] == run.output
    assert mark.probability == pytest.approx(float(shares[0, first - 8] * shares[1, last - 8]), abs=1e-5)
    assert list(case.lab.run(TEXT).notices) == ["no_context"]


def test_tags_join_into_names(cases):
    case = cases["tags"]
    assert [step.token for step in case.lab.run(TEXT).steps] == [TAGS[at] for at in case.logits().argmax(dim=-1)]
    run = case.lab.run(TEXT)
    tagged = case.lab.answers.fill(run, run.task, torch.eye(4)[[1, 2, 0, 3, 1, 0]])
    assert tagged.output == "The cat (PER), the (LOC), dog (PER)"


@pytest.mark.parametrize(
    ("pieces", "tags", "output"),
    [
        ("我|在|东|京", [0, 3, 1, 2], "在 (LOC), 东京 (PER)"),
        ("न|रे|ंद|्र", [1, 0, 3, 0], "नरेंद्र (PER)"),
        ("Par|is|-|Rom|e", [3, 0, 0, 3, 1], "Paris (LOC), Rome (LOC)"),
    ],
)
def test_a_word_takes_its_first_tokens_tag_in_any_script(cases, pieces, tags, output):
    model, pieces = cases["tags"].lab, pieces.split("|")
    ends = list(accumulate(map(len, pieces)))
    source = Sentence(
        "".join(pieces), tuple(Piece(5, p, e - len(p), e, False) for p, e in zip(pieces, ends, strict=True))
    )
    run = model.run(TEXT)
    assert model.answers.fill(run, replace(run.task, source=source), torch.eye(4)[tags]).output == output


@pytest.mark.parametrize("name", ["similarity", "number"])
def test_a_number_is_the_models_own(cases, name):
    run = cases[name].lab.run(TEXT, **cases[name].given)
    assert [*run.numbers.values()] == [pytest.approx(float(cases[name].logits()[0, 0]), abs=1e-5)]
    assert float(run.output) == pytest.approx(*run.numbers.values(), abs=1e-4)


@pytest.mark.parametrize(("architecture", "tokens"), [("MPNetModel", "framed bytes"), ("RobertaModel", "framed bytes")])
def test_each_of_two_sentences_is_encoded_as_it_is_alone(tiny_hub, tmp_path, architecture, tokens):
    folder = sentence_encoder(tiny_hub, tmp_path / "m", architecture, tokens, pooling_mode_cls_token=True)
    case = Case(folder, architecture, {})
    alone = (case.forward(each)[0][:, 0] for each in (TEXT, PAIR))
    assert case.lab.run(TEXT, pair=PAIR).numbers["similarity"] == pytest.approx(
        torch.cosine_similarity(*alone), abs=1e-5
    )
    assert list(case.lab.run(TEXT).notices) == ["no_second"]


def test_an_edit_moves_the_logits_as_a_hook_does(case):
    run = case.lab.run(TEXT, lab.Intervention(heads_off=[lab.Head("encoder", 0, 2)]), states=True, **case.given)
    with case.heads(0, lambda heads: heads * torch.tensor([1, 1, 0, 1])[:, None]):
        expected = case.logits().numpy()
    inside = run.logits > -1000
    assert_allclose(run.logits[inside], expected[inside], atol=1e-4)
    assert not np.allclose(run.logits, run.before.logits, atol=1e-4)


def test_it_is_explained_like_a_label(case):
    pushes, logits = lab.attribution(case.lab, TEXT, **case.given), case.logits()
    answer, rival = pushes.contests[0].answer.id, pushes.contests[0].rival.id
    assert pushes.total == pytest.approx(float(logits[0, answer] - logits[0, rival]), abs=1e-3)
    assert pushes.heads["encoder"].all() and lab.head_importance(case.lab, TEXT, **case.given)["encoder"].all()
    assert any(lab.hiding_effects(case.lab, TEXT, **case.given).change)
    assert len(lab.logit_lens(case.lab, TEXT, **case.given).tokens) == 2


@pytest.mark.parametrize("name", ["span", "tags", "number"])
def test_patching_gives_the_share_that_a_hook_restores(cases, name):
    case, kept = cases[name], []
    found = lab.patching(case.lab, TEXT, OTHER, **case.given)

    def lead(text):
        row = case.logits(text)[found.contest.step]
        return float(row[found.contest.answer.id] - row[found.contest.rival.id])

    with case.heads(0, lambda heads: kept.append(heads) or heads):
        own = lead(TEXT)
    with case.heads(0, lambda heads: torch.where(torch.arange(4)[:, None] == 1, kept[0], heads)):
        patched = lead(OTHER)
    assert found.heads["encoder"][0, 1] == pytest.approx((patched - lead(OTHER)) / (own - lead(OTHER)), abs=2e-3)


@pytest.mark.full
def test_the_real_models_answer(hub_folder):
    names = [
        "distilbert/distilbert-base-cased-distilled-squad",
        "dslim/bert-base-NER",
        "sentence-transformers/all-MiniLM-L6-v2",
    ]
    answerer, tagger, encoder = (lab.load(hub_folder(name), "cpu") for name in names)
    assert answerer.run("Where does the baker live?", pair="It rained. The baker lives in Lviv.").output == "Lviv"
    assert tagger.run("Olena Kovalenko flew to New York.").output == "Olena Kovalenko (PER), New York (LOC)"
    near, far = (
        encoder.run("A dog runs.", pair=each).numbers["similarity"] for each in ("A puppy is running.", "Tax is due.")
    )
    assert near > 0.6 > 0.2 > far


def test_the_page_ranks_its_heads_by_importance(case):
    scene = {"model": "it", "text": TEXT, "view": {"importance": True}, **case.given}
    shown = Host({"it": case.lab}).answer(explore.every_head, scene)["data"]["kinds"]["encoder"]["importance"]
    assert_allclose(shown, lab.head_importance(case.lab, TEXT, **case.given)["encoder"])


@pytest.mark.parametrize("pair", [PAIR, "The dog chased the cat.", "We like good tea, but not bad tea!", "I like tea."])
def test_pruning_breaks_a_span_where_the_span_changes(cases, pair):
    """The span's two ends are chosen together, so each need not be its own step's likeliest."""
    model, scene = cases["span"].lab, {"model": "it", "text": TEXT, "pair": pair}
    curve, _ = lab.prune(model, TEXT, pair=pair)
    runs = [model.run(TEXT, lab.Intervention(heads_off=curve.order[:n]), pair=pair) for n in range(len(curve.intact))]
    spans = [(run.marks[0].start, run.marks[0].end) for run in runs]
    assert curve.intact == [span == spans[0] for span in spans]
    assert Host({"it": model}).answer(explore.pruning, scene)["data"]["breaks"]["ranked"] == curve.breaks_at


def test_under_mean_ablation_each_sentence_gets_its_own_mean(cases):
    case = cases["similarity"]
    run = case.lab.run(TEXT, lab.Intervention(heads_off=[lab.Head("encoder", 0)], mean_ablation=True), pair=PAIR)
    with case.heads(0, lambda heads: heads.mean(dim=0).expand_as(heads)):
        assert run.numbers["similarity"] == pytest.approx(float(case.logits()[0, 0]), abs=1e-5)


@pytest.mark.parametrize(
    "measure", [lab.logit_lens, lab.attribution, lab.head_importance, lab.hiding_effects, lab.sources]
)
@pytest.mark.parametrize(("name", "reason"), [("span", "a text to find"), ("similarity", "a second sentence")])
def test_with_no_second_text_nothing_is_measured_and_the_model_says_why(cases, measure, name, reason):
    with pytest.raises(lab.InputError, match=reason):
        measure(cases[name].lab, TEXT)


def test_a_spans_rivals_are_told_apart_and_come_from_the_context(cases):
    model = cases["span"].lab
    likeliest = lab.attribution(model, "I like tea.", pair="cat cat cat").contests[0].likeliest
    assert sorted(each.label for each in likeliest) == ["cat (6)", "cat (7)", "cat (8)"]
    with pytest.raises(lab.InputError, match="“tea” is not in the text"):
        lab.attribution(model, "I like tea.", pair="cat cat cat", rival="tea")


def test_a_tagger_is_explained_at_its_first_tag(cases, monkeypatch):
    model, chosen = cases["tags"].lab, cases["tags"].logits().argmax(dim=-1).tolist()
    # The random model's first choice is named as "no tag".
    monkeypatch.setattr(model.answers, "names", ["O" if at == chosen[0] else f"B-{at}" for at in range(4)])
    first = next(step for step, choice in enumerate(chosen) if choice != chosen[0])
    assert lab.attribution(model, TEXT).contests[0].step == first == model.run(TEXT).marks[0].step
