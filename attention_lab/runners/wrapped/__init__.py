"""Anyone's torch module, unchanged. A TorchFunctionMode sees its calls, so it needs no hook.

In reading order: `operations` and `products` read one call; `following` follows scores to a softmax and weights away
from it; `survey` decides which softmaxes are attention, as `sites`; `capture` brings those to the tap; `wrapping` and
`runner` make the rest of a Run.
"""
