"""Exercise 1: positional encoding (section 3.5).

Attention treats its input as a set: shuffle the words, and each word gets the same result. So the paper adds
to each word's vector a second vector that depends only on its position:

    PE[pos, 2i]     = sin(pos / 10000^(2i / d_model))
    PE[pos, 2i + 1] = cos(pos / 10000^(2i / d_model))

Each pair of columns is a clock hand. The first turns quickly, and each later one more slowly.

    attention-lab check ex1_positions.py
    python ex1_positions.py                  # shows your plot
"""

import plotly.graph_objects as go
import torch  # noqa: F401
from jaxtyping import Float
from torch import Tensor


def positional_encoding(length: int, d_model: int) -> Float[Tensor, "length d_model"]:
    """One row for each position, counted from 0. `d_model` is even.

    Mind that i counts pairs of columns, not columns. To check by eye: row 0 is 0, 1, 0, 1, ...
    """
    raise NotImplementedError


def plot_encoding(encoding: Float[Tensor, "length d_model"]) -> go.Figure:
    """A heatmap of `encoding`, with a title on each axis that says what it is: position, or dimension.

    Return the figure without showing it. See `go.Heatmap` and `Figure.update_layout`; Plotly wants
    `encoding.numpy()`. A Matplotlib figure is accepted too.
    """
    raise NotImplementedError


def main() -> None:
    plot_encoding(positional_encoding(100, 128)).show()


if __name__ == "__main__":
    main()

# Questions
# 1. Why do the last columns look constant? How long a text would it take to see them change?
# 2. Compute PE[p] · PE[p + 3] for several p. What do you find, and which identity explains it?
