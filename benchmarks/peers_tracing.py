"""Attribution and patching of GPT-2, beside TransformerLens. docs/performance.md says how to install it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

import attention_lab as lab

from .timing import comparison, interleaved, timed

MODEL = "openai-community/gpt2"
TEXT = "<|endoftext|>When John and Mary went to the shops, John gave the bag to"
LATE = "<|endoftext|>When John and Mary went to the shops, Mary gave the bag to"
EARLY = "<|endoftext|>When Mary and John went to the shops, Mary gave the bag to"
"""We skip the tokens before the first that differs, so this one costs us more than LATE. To the peer they are alike."""
ANSWER, RIVAL = " Mary", " John"


class Peer:
    """Its own functions for the two, keeping no more of a pass than they need."""

    def __init__(self) -> None:
        from transformer_lens.model_bridge import TransformerBridge  # type: ignore[import-not-found]

        self.model = TransformerBridge.boot_transformers(MODEL, device="cpu")
        # This folds the final norm into the output matrix, which its attribution counts on. A head keeps its
        # value's bias, as in ours.
        self.model.enable_compatibility_mode(disable_warnings=True, fold_value_biases=False)
        self.answer, self.rival = map(self.model.to_single_token, (ANSWER, RIVAL))

    def tokens(self, text: str) -> Tensor:
        return self.model.to_tokens(text, prepend_bos=False)

    def lead(self, logits: Tensor) -> Tensor:
        return logits[0, -1, self.answer] - logits[0, -1, self.rival]

    def cached(self) -> tuple[Tensor, Any]:
        wanted = ("hook_z", "ln_final.hook_scale")
        return self.model.run_with_cache(self.tokens(TEXT), names_filter=lambda name: name.endswith(wanted))

    @torch.no_grad()
    def attribution(self) -> np.ndarray:
        _, cache = self.cached()
        heads = cache.stack_head_results(pos_slice=-1)
        return cache.logit_attrs(heads, self.answer, self.rival, pos_slice=-1).reshape(12, 12).numpy()

    @torch.no_grad()
    def patching(self, other: str, **options: Any) -> np.ndarray:
        from transformer_lens.patching import get_act_patch_attn_head_out_all_pos  # type: ignore[import-not-found]

        (logits, cache), tokens = self.cached(), self.tokens(other)
        start, end = self.lead(self.model(tokens)), self.lead(logits)
        leads = get_act_patch_attn_head_out_all_pos(self.model, tokens, cache, self.lead, **options)
        return ((leads - start) / (end - start)).numpy()


def tracing(rounds: int) -> Iterator[str]:
    model, peer = lab.load(MODEL, "cpu"), Peer()
    found: dict[str, np.ndarray] = {}

    def attribution() -> np.ndarray:
        return lab.attribution(model, TEXT, answer=ANSWER, rival=RIVAL).heads["decoder"]

    def patching(other: str) -> np.ndarray:
        return lab.patching(model, TEXT, other, answer=ANSWER, rival=RIVAL).heads["decoder"]

    np.testing.assert_allclose(attribution(), peer.attribution(), atol=1e-3)
    times = interleaved({"ours": timed(attribution), "theirs": timed(peer.attribution)}, 5 * rounds)
    work = f"Attribution to GPT-2's 144 heads, {peer.tokens(TEXT).size(1)} tokens"
    yield comparison(work, times["ours"], "TransformerLens", times["theirs"], 2)
    measures = {
        "late": timed(lambda: found.update(ours=patching(LATE))),
        "early": timed(lambda: patching(EARLY)),
        "theirs": timed(lambda: found.update(theirs=peer.patching(LATE))),
    }
    times = interleaved(measures, rounds, warm_up=0)
    np.testing.assert_allclose(found["ours"], found["theirs"], atol=1e-3)
    for name, token in (("late", 11), ("early", 3)):
        work = f"Patching all 144, texts that differ from token {token}"
        yield comparison(work, times[name], "TransformerLens", times["theirs"], 6)
