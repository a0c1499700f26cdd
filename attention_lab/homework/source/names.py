"""What people call a size or an input. A name only says what to try first: the marks come from behaviour."""

import re
from collections.abc import Iterable, Mapping

SETTINGS = {
    "config": "(model|gpt)?(config|configuration|cfg|conf)|args|hparams|hp|params|opts?|options|settings",
    "dropout": ".*drop.*|p|rate",
    "device": "device",
    "dtype": "dtype",
    "eps": ".*eps(ilon)?",
    "pad": ".*pad(ding)?(token)?(id|idx|index|value)?",
    "index": "(layer|block)(id|idx|index)",
    "flag": "(use|is|has|with|return|need).*|.*(bias|causal|masked|first|prenorm|flash)|mask",
    "activation": "act(ivation)?(fn|function|layer)?",
    "scale": "temperature|scal(e|ing)(factor)?",
    "expansion": ".*(expan|ratio|mult|factor|widen).*",
    "attention": ".*(attn|attention|mha)(block|layer|module|fn)?",
    "feed_forward": "(position.*)?(feedforward|ff|ffn|mlp)(block|layer|net|network|module)?",
    "block": "(enc|dec)?(oder)?(layer|block)",
    "norm": "(layer)?norm(layer)?",
    "d_k": "d[kvq]|d(im)?(head|key|value|query|perhead|[kvq])|.*head(dim|size|width)|(key|value|qk|[kvq])dim",
    "n_heads": "h|nh|.*heads?(num|count|n)?",
    "n_layers": "n|nx|.*(layers|blocks|blks|depth|stacks)|(n|num)(layer|block)|layer(num|count)",
    "d_ff": ".*(ff|feedforward|mlp|inner|intermediate|pf|filter).*",
    "length": ".*(len|length|positions?|pos|ctx|context(size|window)?|blocksize|seq|window(size)?|steps|rows)|sz|t|l",
    "vocab": ".*(vocab|tokens?|numembeddings|words|classes|labels).*",
    "hidden": ".*hid.*",
    "d_model": "d|.*(model|emb|dim|features|size|width|channels|shape).*|d(in|out|input|output)",
}
"""The names of a constructor's arguments, by role. The first pattern that fits counts."""
INPUTS = {
    "flag": "(return|need|output|use|average|store).*|training|train",
    "causal": "(is)?causal|masked",
    "memory_mask": ".*(src|source|mem|enc|cross|ctx|context).*(mask|pad|lens).*|.*mask.*(src|source|mem|enc|cross).*",
    "padding_mask": ".*(pad|lens|lengths|valid).*",
    "self_mask": ".*(tgt|trg|target|causal|ahead|future|self|dec).*mask.*|.*mask.*(tgt|trg|target|causal|self|dec).*",
    "mask": ".*(mas[kcq]|маск|allow|visible|blocked|keep|attnbias).*",
    "other": ".*(cache|past|rope|freqs|rotary|position|pose|offset|dropout|scale|temperature|device).*"
    "|dk|targets|labels",
    "query": "(x|in|inputs?)?(q|query|queries)(x|in|input|states|seq)?",
    "value": "(x|in|inputs?)?(v|values?)(x|in|input|states|seq)?",
    "key": "(x|in|inputs?)?(k|keys?)(x|in|input|states|seq)?|.*(kv|keyvalue|mem|context|ctx|enc).*|source",
}
"""The names of a call's arguments, by role."""


def role_of(name: str, roles: Mapping[str, str]) -> str | None:
    """Return the first role whose pattern fits the name, in any case and with any underscores."""
    bare = name.lower().replace("_", "")
    return next((role for role, pattern in roles.items() if re.fullmatch(pattern, bare)), None)


def setting_roles(names: Iterable[str]) -> dict[str, str | None]:
    """Return the role of each of these settings. "Hidden" means d_ff beside another width, and d_model otherwise."""
    roles = {name: role_of(name, SETTINGS) for name in names}
    hidden = "d_ff" if "d_model" in roles.values() and "d_ff" not in roles.values() else "d_model"
    return {name: hidden if role == "hidden" else role for name, role in roles.items()}
