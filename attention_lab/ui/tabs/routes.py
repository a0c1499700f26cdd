"""Every handler of the tabs, by the name under which the browser asks for it."""

from attention_lab.ui import links
from attention_lab.ui.serving.host import Handler

from . import chat, explore, families, joining, masks, positions, room, saving, sources, tracing, train
from .anatomy import diagram, experiments, journey, meaning, story, structure
from .gpt import byte_pairs, cache, grouped_keys, rotary, sampling
from .new_answer import heeding_new_answer

_MODULES = (
    *(explore, tracing, diagram, journey, experiments, meaning, story, structure, positions, masks, families, train),
    *(byte_pairs, sampling, cache, rotary, grouped_keys),
    *(chat, sources, links, saving, joining, room),
)
ROUTES: dict[str, Handler] = {
    name: heeding_new_answer(handler) for module in _MODULES for name, handler in module.ROUTES.items()
}
