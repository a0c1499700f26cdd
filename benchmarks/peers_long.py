"""A chat model on long texts, beside transformers' own passes and ContextCite's method."""

import multiprocessing
import resource
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

import torch
import transformers

import attention_lab as lab

from .questions import question
from .timing import comparison, interleaved, row, timed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LENGTHS, ABLATIONS, REPLY_TOKENS = (256, 2048, 4096), 64, 16


def _peer(attention: str) -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32, attn_implementation=attention)


def _ids(tokenizer: Any, messages: list[dict[str, str]]) -> list[int]:
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]


def _pass(who: str, length: int) -> Callable[[], object]:
    """Load a model, and return the work of reading one conversation. The peer works out the last logits only."""
    messages = question(0, length).messages()
    if who == "ours":
        model = lab.load(MODEL, "cpu")
        return lambda: model.run(messages, new_tokens=1).attention["decoder"].rows([length // 2])
    peer, ids = _peer(who), torch.tensor([_ids(transformers.AutoTokenizer.from_pretrained(MODEL), messages)])
    return torch.inference_mode()(partial(peer, ids, logits_to_keep=1, output_attentions=who == "eager"))


def _peak_megabytes(who: str) -> float:
    _pass(who, 2048)()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def reading(rounds: int) -> Iterator[str]:
    # A new process starts with its parent's peak, so this comes before anything is loaded.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        ours, theirs = pool.map(_peak_megabytes, ["ours", "eager"], chunksize=1)
    yield comparison("Peak memory at 2,048 tokens", [ours], "eager, with attentions", [theirs], 4, "MB")
    for length in LENGTHS:
        peers = ("ours", "sdpa", "eager") if length == 2048 else ("ours", "sdpa")
        times = interleaved({who: timed(_pass(who, length)) for who in peers}, rounds, warm_up=length == LENGTHS[0])
        work = f"Read {length:,} tokens, every head reachable"
        yield comparison(work, times["ours"], "transformers' SDPA pass", times["sdpa"], 1 / 1.15)
        if "eager" in times:
            yield comparison("The same", times["ours"], "eager, with attentions", times["eager"], 2)


class ContextCite:
    """The method of Cohen-Wang et al. 2024: leave out random halves of the sentences, and fit a sparse linear model."""

    def __init__(self, model: Any) -> None:
        self.model, self.tokenizer = model, transformers.AutoTokenizer.from_pretrained(MODEL)

    @torch.inference_mode()
    def first(self, asked: Any, reply: list[int], ablations: int = ABLATIONS) -> str:
        draw = Random(0)
        kept = [[draw.random() < 0.5 for _ in asked.sentences] for _ in range(ablations)]
        targets = []
        for each in kept:
            ids = torch.tensor([_ids(self.tokenizer, asked.messages(each)) + reply[:-1]])
            log_p = (
                self.model(input_ids=ids, logits_to_keep=len(reply))
                .logits[0]
                .log_softmax(dim=-1)[range(len(reply)), reply]
            )
            targets.append(torch.logit(log_p.double().sum().exp()) / len(reply))
        return asked.sentences[int(_lasso(torch.tensor(kept).double(), torch.stack(targets)).argmax())]


def _lasso(x: torch.Tensor, y: torch.Tensor, alpha: float = 0.01) -> torch.Tensor:
    """Return the weights, fitted on standardised columns by proximal gradient descent."""
    spread = x.std(dim=0, correction=0).clamp(min=1e-9)
    x, y, weights = (x - x.mean(dim=0)) / spread, y - y.mean(), x.new_zeros(x.size(1))
    rate = len(x) / float(torch.linalg.matrix_norm(x, 2)) ** 2
    for _ in range(2000):
        weights = torch.nn.functional.softshrink(weights - rate * x.T @ (x @ weights - y) / len(x), rate * alpha)
    return weights / spread


def citing(rounds: int) -> Iterator[str]:
    """Both are given the reply. Past 256 tokens, four of the peer's passes are timed, and that is scaled to 64."""
    model, peer = lab.load(MODEL, "cpu"), ContextCite(_peer("sdpa"))
    for length in LENGTHS:
        asked, passes = question(0, length), ABLATIONS if length == LENGTHS[0] else 4
        run = model.run(asked.messages(), new_tokens=REPLY_TOKENS)
        assert run.task and run.task.answer
        theirs = timed(partial(peer.first, asked, list(run.task.answer), passes))
        times = interleaved({"ours": timed(partial(lab.sources, model, run)), "theirs": theirs}, rounds, warm_up=0)
        scaled = [each * ABLATIONS / passes for each in times["theirs"]]
        yield comparison(f"Sources in {length:,} tokens", times["ours"], "ContextCite's 64 passes", scaled, 10)


def finding(questions: int) -> Iterator[str]:
    """How often each puts first the sentence that has the answer. Nothing is timed, so both use our quicker passes."""
    model: Any = lab.load(MODEL, "cpu")
    peer, hits = ContextCite(model.call), []
    for seed in range(1, questions + 1):
        asked = question(seed, LENGTHS[0])
        run = model.run(asked.messages(), new_tokens=REPLY_TOKENS)
        assert run.task and run.task.answer
        found = lab.sources(model, run)
        firsts = found[0].text, peer.first(asked, list(run.task.answer)), max(found, key=lambda s: s.attention).text
        hits.append([*(each == asked.fact for each in firsts), asked.answer.lower() in run.output.lower()])
    for name, some in (("all", hits), ("rightly answered", [each for each in hits if each[-1]])):
        ours, theirs, attention, _ = (f"{statistics.mean(column):.0%}" for column in zip(*some, strict=True))
        yield row(
            f"True sentence first, {name} {len(some)} questions", ours, "ContextCite; attention", theirs, attention, ""
        )
