"""What the browser fetches once: words, models, examples, themes and the empty heatmap."""

import json
from pathlib import Path

from attention_lab.figures.heatmap import heatmap
from attention_lab.figures.theme import PALETTES, as_json, theme
from attention_lab.locales import messages

from .host import Host, Payload

EXAMPLES = Path(__file__).with_name("examples.json")


def settings(host: Host) -> Payload:
    models = {
        name: {
            "task": "translator" if model.translates else "classifier",
            "layers": {"encoder": model.config.encoder_layers}
            | dict.fromkeys(("decoder", "cross") if model.translates else (), model.config.decoder_layers),
            "heads": model.config.n_heads,
            "d_model": model.config.d_model,
        }
        for name, model in host.models.items()
    }
    return {
        "messages": messages(),
        "models": [{"id": name, **described} for name, described in models.items()],
        "examples": json.loads(EXAMPLES.read_bytes()),
        "themes": {name: theme(name) for name in PALETTES},
        "heatmap": as_json(heatmap()),
    }
