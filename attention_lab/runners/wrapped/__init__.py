"""Opens anyone's torch module, unchanged. A TorchFunctionMode sees its calls into torch, so it needs no hook.

To call it: `signatures` guesses what goes where, `searching` finds a call that runs, `masking` fits the masks, and
`calling` makes that call on a `twin` of the module.
To see into it: `following` follows scores to a softmax, `survey` decides which softmaxes are attention, and `capture`
and `stream` bring the attention and the states to the tap.
`opening` surveys one call, `choosing` takes the first call that opens, and `runner` makes Runs with it.
"""
