"""The eight exercises, and the parts of each."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .comparing.versions import DesignChoices
from .parts import attention, blocks, masks, multi_head, positions, stacks, sublayers
from .projects import film_reviews, translator


@dataclass(frozen=True)
class ExercisePart:
    check: Callable[..., DesignChoices | None]
    """Raises the mistake of an Answer, or returns the ways in which a right one differs from the paper."""
    stub: str
    """The definition's name in the stub, and its parameters. A class has its constructor's, and then `forward`'s."""
    kind: str = ""
    """The kind of module that it is, if it is one. Then `check` is given a Build too."""
    step: Sequence[str] = ()
    """If a multi-head layer may take this step itself, the layer's faults that belong to the step."""


EXERCISES = {
    "ex1_positions.py": {
        "positional_encoding": ExercisePart(positions.check_encoding, "positional_encoding length d_model"),
        "plot_encoding": ExercisePart(positions.check_plot, "plot_encoding encoding"),
    },
    "ex2_attention.py": {
        "attention": ExercisePart(attention.check, "attention q k v mask", step=attention.SCORE_FAULTS),
        "masked_attention": ExercisePart(
            partial(attention.check, masked=True), "attention q k v mask", step=attention.FAULTS
        ),
    },
    "ex3_multi_head.py": {
        "split_heads": ExercisePart(multi_head.check_split, "split_heads x n_heads", step=multi_head.SPLIT_FAULTS),
        "merge_heads": ExercisePart(multi_head.check_merge, "merge_heads x", step=multi_head.MERGE_FAULTS),
        "MultiHeadAttention": ExercisePart(
            multi_head.check, "MultiHeadAttention d_model n_heads x context mask", "attention"
        ),
    },
    "ex4_masks.py": {
        "padding_mask": ExercisePart(masks.check_padding, "padding_mask ids"),
        "causal_mask": ExercisePart(masks.check_causal, "causal_mask length"),
        "target_mask": ExercisePart(masks.check_target, "target_mask ids"),
    },
    "ex5_encoder.py": {
        "LayerNorm": ExercisePart(sublayers.check_norm, "LayerNorm d_model x", "norm"),
        "FeedForward": ExercisePart(sublayers.check_feed_forward, "FeedForward config x", "feed_forward"),
        "EncoderBlock": ExercisePart(blocks.check_encoder_block, "EncoderBlock config x mask", "encoder_block"),
        "Encoder": ExercisePart(partial(stacks.check, "encoder_block"), "Encoder config x mask", "stack"),
    },
    "ex6_decoder.py": {
        "DecoderBlock": ExercisePart(
            blocks.check_decoder_block, "DecoderBlock config x memory source_mask", "decoder_block"
        ),
        "Decoder": ExercisePart(partial(stacks.check, "decoder_block"), "Decoder config x memory source_mask", "stack"),
    },
    "ex7_translator.py": {
        "read_pairs": ExercisePart(translator.check_reading, "read_pairs path"),
        "split": ExercisePart(translator.check_pair_split, "split pairs share seed"),
        "Translator": ExercisePart(translator.check_model, "Translator config source target"),
        "train_step": ExercisePart(translator.check_step, "train_step model optimiser source target"),
        "trained": ExercisePart(translator.check_trained, "Translator config source target"),
    },
    "ex8_film_reviews.py": {
        "read_reviews": ExercisePart(film_reviews.check_reading, "read_reviews folder"),
        "split": ExercisePart(film_reviews.check_review_split, "split reviews share seed"),
        "Classifier": ExercisePart(film_reviews.check_model, "Classifier config ids"),
        "train_step": ExercisePart(film_reviews.check_step, "train_step model optimiser ids labels"),
        "trained": ExercisePart(film_reviews.check_trained, "Classifier config ids"),
    },
}
BY_BEHAVIOUR = list(EXERCISES)[:6]
"""The parts of these are looked for in any file. The other two are known by their stubs' names."""
IN_FILE_NAME = {name: re.compile(Path(name).stem.replace("_", "[ _-]?"), re.IGNORECASE) for name in EXERCISES}
