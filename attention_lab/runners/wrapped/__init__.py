"""Opens anyone's torch module, unchanged. A TorchFunctionMode sees its calls into torch, so it needs no hook.

To call it: `signatures` guesses which argument is which, `search` finds a `call` that runs, and `masks` fits the masks.
To see into it: the `tracker` follows scores to a softmax, and a `trace` lists the steps of a trial pass. From two
traces, `survey` finds the `sites` of attention and the `states`, which `capture` brings to the tap in later passes.
`wrap` takes the first call for which all the `facts` can be found, and the `runner` makes Runs with it.
"""
