"""The eight exercises, and the parts of each."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .answers import Answer
from .comparing.versions import Faults
from .parts import attention, blocks, masks, multi_head, positions, stacks, sublayers
from .projects import film_reviews, translator


@dataclass(frozen=True)
class ExercisePart:
    check: Callable[[Answer], Faults | None]
    """Raises the mistake, or returns the ways in which a right answer differs from the paper."""
    stub: str
    """The definition's name in the stub, and its parameters. A class has its constructor's, and then `forward`'s."""
    inside_layer: tuple[str, ...] = ()
    """For a step that a multi-head layer may take itself: the layer's faults that belong to this step."""


EXERCISES = {
    "ex1_positions.py": {
        "positional_encoding": ExercisePart(positions.check_encoding, "positional_encoding length d_model"),
        "plot_encoding": ExercisePart(positions.check_plot, "plot_encoding encoding"),
    },
    "ex2_attention.py": {
        "attention": ExercisePart(attention.check_unmasked, "attention q k v mask", attention.SCORE_FAULTS),
        "masked_attention": ExercisePart(attention.check_masked, "attention q k v mask", attention.FAULTS),
    },
    "ex3_multi_head.py": {
        "split_heads": ExercisePart(multi_head.check_split, "split_heads x n_heads", multi_head.SPLIT_FAULTS),
        "merge_heads": ExercisePart(multi_head.check_merge, "merge_heads x", multi_head.MERGE_FAULTS),
        "MultiHeadAttention": ExercisePart(multi_head.check_layer, "MultiHeadAttention d_model n_heads x context mask"),
    },
    "ex4_masks.py": {
        "padding_mask": ExercisePart(masks.check_padding, "padding_mask ids"),
        "causal_mask": ExercisePart(masks.check_causal, "causal_mask length"),
        "target_mask": ExercisePart(masks.check_target, "target_mask ids"),
    },
    "ex5_encoder.py": {
        "LayerNorm": ExercisePart(sublayers.check_norm, "LayerNorm d_model x"),
        "FeedForward": ExercisePart(sublayers.check_feed_forward, "FeedForward config x"),
        "EncoderBlock": ExercisePart(blocks.check_encoder_block, "EncoderBlock config x mask"),
        "Encoder": ExercisePart(stacks.check_encoder, "Encoder config x mask"),
    },
    "ex6_decoder.py": {
        "DecoderBlock": ExercisePart(blocks.check_decoder_block, "DecoderBlock config x memory source_mask"),
        "Decoder": ExercisePart(stacks.check_decoder, "Decoder config x memory source_mask"),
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
