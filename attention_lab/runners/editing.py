"""The one place where edits are carried out: a listener on the tap, for every kind of model."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.model import Site, causal_mask, window_mask
from attention_lab.runs.intervention import Intervention
from attention_lab.runs.run import SIDES

StandIns = Mapping[tuple[str, int, int], Tensor]
"""By kind, layer and head, what replaces its output: [query, d_k], or one [d_k] for every query."""

EVERY = -1
"""In a table of blocked cells, the layer or head of a cell that is blocked in all of them."""


def heads_on(intervention: Intervention, kind: str, layers: int, heads: int) -> np.ndarray:
    """Return [layer, head], False where a head is switched off."""
    on = np.ones((layers, heads), dtype=bool)
    for off in intervention.heads_off:
        if off.kind == kind:
            on[off.layer, slice(None) if off.head is None else off.head] = False
    return on


class Editor:
    """Carries an Intervention through a forward pass, or through the steps of writing an answer.

    `stand_ins` are needed if the intervention replaces heads: `BaseRunner.editor` works them out.
    `gates` has, for any kind of attention, a [copy, layer, head] factor for each head's output.
    """

    def __init__(
        self, intervention: Intervention, stand_ins: StandIns | None = None, gates: Mapping[str, Tensor] | None = None
    ) -> None:
        assert stand_ins or not intervention.replaces_heads, "patches and means need their stand-ins"
        self.intervention, self.stand_ins, self.gates = intervention, stand_ins or {}, gates or {}
        self._parts_off = {(part.kind, part.layer, part.name) for part in intervention.parts_off}
        kinds: set[str] = {cell.kind for cell in intervention.blocked}
        self._cells = {kind: _cell_table(intervention, kind) for kind in kinds}
        self._cut_layers = {cell.layer for cell in intervention.blocked}
        self._masks: dict[str, tuple[Any, Any, Any]] = dict.fromkeys(SIDES, (None, None, None))
        self._heads = self._queries = self._first_row = 0
        self._edits: dict[str, Callable[[Site, Any], Any]] = {
            "positions": lambda site, x: torch.zeros_like(x) if site.place in intervention.positions_off else x,
            "q": self._note_queries,
            "k": self._note_keys,
            "divisor": lambda site, divisor: (divisor if intervention.scaling else 1.0) * intervention.temperature,
            "position_bias": lambda site, bias: bias / intervention.temperature,
            "mask": self._mask,
            "heads": self._head_outputs,
        }
        if self._parts_off:
            self._edits["fed"] = lambda site, x: torch.zeros_like(x) if self._is_off(site, "feed") else x
            for sublayer in ("attention", "feed"):
                self._edits |= {f"{sublayer}_skip": self._skip, f"{sublayer}_residual": self._note_sum}
                self._edits[f"{sublayer}_norm"] = lambda site, x: self._sum if self._is_off(site, site.name) else x
        self.names = self._edits.keys()

    def __call__(self, site: Site, x: Any) -> Any:
        return self._edits[site.name](site, x)

    def _allowed(self, kind: str, layer: int, heads: int, queries: np.ndarray, keys: int) -> np.ndarray | None:
        """Return False where an edit blocks a cell in the rows at the positions `queries`, or None if none does.

        It broadcasts to [head, query, key], and has only the axes along which it differs.
        """
        allowed, cpu = np.ones((1, 1, keys), dtype=bool), torch.device("cpu")
        for key in self.intervention.hidden:
            if SIDES[key.stack].keys == SIDES[kind].keys and key.position < keys:
                allowed[..., key.position] = False
        for mask in self.intervention.masks:
            if mask.stack == kind and mask.pattern != "none":
                window = min(mask.window, keys)
                pattern = causal_mask(keys, cpu) if mask.pattern == "causal" else window_mask(keys, window, cpu)
                allowed = allowed & pattern.numpy()[queries]
        if (cells := self._cells.get(kind)) is not None:
            cells = cells[np.isin(cells[:, 0], (layer, EVERY)) & (cells[:, 3] < keys)]
            cell, row = np.nonzero(cells[:, 2, None] == queries)
            head, column = cells[cell, 1], cells[cell, 3]
            shared = head == EVERY
            allowed = np.broadcast_to(allowed, (1 if shared.all() else heads, len(queries), keys)).copy()
            allowed[:, row[shared], column[shared]] = False
            allowed[head[~shared], row[~shared], column[~shared]] = False
        return None if allowed.all() else allowed

    def _note_queries(self, site: Site, q: Tensor) -> Tensor:
        self._heads, self._queries = q.size(1), q.size(2)
        if site.place != "cross":
            self._first_row = 0
        return q

    def _note_keys(self, site: Site, k: Tensor) -> Tensor:
        """With a cache, the queries are the last of the decoder's tokens. Cross attention then has the same ones."""
        if site.place == "decoder":
            self._first_row = k.size(2) - self._queries
        return k

    def _mask(self, site: Site, given: Tensor) -> Tensor:
        edits, mask = self.intervention, given
        if edits.sees_future if site.place == "decoder" else not edits.padding_mask:
            mask = torch.ones_like(mask)
        if not (edits.hidden or edits.masks or edits.blocked):
            return mask
        # Layers that are given the same mask and the same edits share the result: a long text's is many megabytes.
        layer = site.layer if site.layer in self._cut_layers else None
        asked, (last_asked, last_given, last) = (layer, self._first_row, self._queries), self._masks[site.place]
        if last_given is given and last_asked == asked:
            return last
        queries = np.arange(self._first_row, self._first_row + self._queries)
        allowed = self._allowed(site.place, site.layer or 0, self._heads, queries, mask.size(-1))
        mask = mask if allowed is None else mask & torch.from_numpy(allowed).to(mask.device)
        self._masks[site.place] = asked, given, mask
        return mask

    def _head_outputs(self, site: Site, heads: Tensor) -> Tensor:
        """Patch, then gate, then switch off: so a head that is off takes no patch, and its mean takes no gate."""
        stand_ins = {at[2]: value for at, value in self.stand_ins.items() if at[:2] == site[:2]}
        off = [each.head for each in self.intervention.heads_off if (each.kind, each.layer) == site[:2]]
        if stand_ins or off:
            heads = heads.clone()
        for head, patch in stand_ins.items():
            if patch.ndim == 2:
                # An answer that is written anew may grow longer than the patch.
                rows = patch[self._first_row : self._first_row + heads.size(2)]
                heads[:, head, : len(rows)] = rows
        if site.place in self.gates:
            heads = heads * self.gates[site.place][:, site.layer, :, None, None]
        for head in (each for each in range(heads.size(1)) if each in off or None in off):
            heads[:, head] = stand_ins[head] if self.intervention.mean_ablation else 0
        return heads

    def _skip(self, site: Site, x: Tensor) -> Tensor:
        return torch.zeros_like(x) if self._is_off(site, site.name.replace("skip", "residual")) else x

    def _note_sum(self, site: Site, summed: Tensor) -> Tensor:
        self._sum = summed
        return summed

    def _is_off(self, site: Site, part: str) -> bool:
        return (site.place, site.layer, part) in self._parts_off or (site.place, None, part) in self._parts_off


def _cell_table(intervention: Intervention, kind: str) -> np.ndarray:
    """Return a row of layer, head, query and key for each blocked cell. A painted mask has thousands."""
    cells = ((cell.layer, cell.head, cell.query, cell.key) for cell in intervention.blocked if cell.kind == kind)
    return np.array([[EVERY if index is None else index for index in cell] for cell in cells])
