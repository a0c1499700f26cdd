"""Two answers to "the weights are not all that flows": rollout, and norm-weighted attention."""

import numpy as np

from attention_lab.runs.run import Attention, Floats, Run


def layer_mean(values: Floats, attention: Attention) -> Floats:
    """Return the mean over the heads that are on, or over all where none is, as [layer, query, key]."""
    counted = (attention.on | ~attention.on.any(axis=1, keepdims=True)).astype(np.float32)
    return np.einsum("lh,lhqk->lqk", counted / counted.sum(axis=1, keepdims=True), values)


def rollout(run: Run) -> Floats:
    """Return each input token's share after each encoder layer, as [layer, query, key] (Abnar and Zuidema 2020).

    A head that is off passes nothing on, so it counts as zeros.
    """
    attention = run.pick("encoder")
    identity = np.eye(len(attention.keys), dtype=np.float32)
    rolled = [identity]
    for mean in (attention.weights * attention.on[..., None, None]).mean(axis=1):
        with_residual = (mean + identity) / 2
        rolled.append(with_residual / with_residual.sum(axis=-1, keepdims=True) @ rolled[-1])
    return np.stack(rolled[1:])


def written_values(attention: Attention) -> Floats:
    """Return value[k] W_O as [layer, head, key, d_model]: what a head adds to a query that reads key k alone."""
    details = attention.arithmetic
    return details.v @ details.w_o * attention.on[..., None, None]


def norm_weighted(attention: Attention) -> Floats:
    """Return weight × ‖value W_O‖ as [layer, head, query, key] (Kobayashi et al. 2020). It needs `details=True`."""
    return attention.weights * np.linalg.norm(written_values(attention), axis=-1)[:, :, None, :]
