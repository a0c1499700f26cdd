"""Every handler that the browser may ask for. It asks by the function's name."""

from attention_lab.ui.serving.host import Handler

from . import (
    chat,
    explore,
    families,
    findings,
    joining,
    lessons,
    links,
    masks,
    positions,
    room,
    saving,
    sources,
    tracing,
    train,
)
from .anatomy import diagram, experiments, journey, meaning, story, structure
from .gpt import byte_pairs, cache, grouped_keys, rotary, sampling

HANDLERS: tuple[Handler, ...] = (
    explore.every_head, explore.one_head, explore.compared, explore.arithmetic, explore.roles, explore.induction,
    explore.pruning, explore.alignment, explore.hiding,
    findings.findings,
    tracing.cell_weights, tracing.pushes, tracing.patched_shares, tracing.lens,
    chat.continuation, chat.stop_writing, chat.shading, chat.text_map, chat.text_cell,
    sources.ranked_sources, sources.strongest_cells,
    diagram.block, journey.journey, story.story, structure.structure, meaning.meaning,
    experiments.by_hand, experiments.scaling, experiments.cost,
    byte_pairs.byte_pairs, sampling.next_token_odds, cache.written_twice,
    rotary.moved_sentence, grouped_keys.key_groups,
    positions.encoding, positions.two_orders, masks.every_mask, masks.one_mask,
    families.scheme, families.family_masks,
    train.toys, train.recorded_toy, train.start_toy, train.toy_frames, train.replay,
    links.open_link, lessons.course, lessons.lesson, lessons.lesson_file, lessons.add_lesson,
    saving.export, saving.export_text, saving.upload, joining.qr_code,
    room.room, room.lead_room, room.room_answers,
)  # fmt: skip
ROUTES = {handler.__name__: handler for handler in HANDLERS}
