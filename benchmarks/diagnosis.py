"""How long it takes to open and diagnose a student's model: `python -m benchmarks.diagnosis`."""

import math

import torch
from torch import Tensor, nn

import attention_lab as lab

from .timing import interleaved, row, spread, timed

WORDS = ["<pad>", "<s>", "</s>", *(f"word{number}" for number in range(8000))]
SIZES = {"64 wide, 2 + 2 layers": (64, 4, 2), "256 wide, 3 + 3 layers": (256, 8, 3), "512 wide, 6 + 6": (512, 8, 6)}


class Translator(nn.Module):
    """It reads [length, batch] and is handed its masks, so the lab has the most to work out."""

    def __init__(self, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding(len(WORDS), width), nn.Embedding(100, width)
        self.transformer = nn.Transformer(width, heads, layers, layers, 4 * width)
        self.output = nn.Linear(width, len(WORDS))

    def embed(self, ids: Tensor) -> Tensor:
        return self.words(ids) * math.sqrt(self.words.embedding_dim) + self.positions(torch.arange(len(ids)))[:, None]

    def forward(self, src: Tensor, tgt: Tensor, tgt_mask: Tensor, src_padding_mask: Tensor) -> Tensor:
        padding = dict.fromkeys(("src_key_padding_mask", "memory_key_padding_mask"), src_padding_mask)
        return self.output(self.transformer(self.embed(src), self.embed(tgt), tgt_mask=tgt_mask, **padding))


def measure(name: str, module: nn.Module) -> str:
    found: list[int] = []
    work = timed(lambda: found.append(len(lab.diagnose(lab.wrap(module, WORDS)))))
    times = interleaved({name: work}, rounds=3, warm_up=0)[name]
    return row(name, max(found), spread(times))


def main() -> None:
    print(row("Model", "Findings", "wrap and diagnose"), row("---", "---", "---"), sep="\n")
    for name, size in SIZES.items():
        print(measure(name, Translator(*size)))


if __name__ == "__main__":
    main()
