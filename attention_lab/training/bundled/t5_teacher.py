"""German for English sentences that have none, from T5 (Raffel et al. 2020)."""

import os
from collections.abc import Sequence
from pathlib import Path

from attention_lab.model import InputError

TEACHER, QUICK_TEACHER = "google-t5/t5-base", "google-t5/t5-small"


def teacher_translations(sentences: Sequence[str], folder: Path, name: str = TEACHER) -> list[str]:
    """Translate greedily with CTranslate2, on 8-bit weights that are kept in `folder`. That is quicker on a CPU."""
    try:
        import ctranslate2
        from transformers import AutoTokenizer
    except ImportError as error:
        raise InputError('Distilling needs ctranslate2: pip install ".[teacher]"') from error
    if not (folder / "model.bin").exists():
        ctranslate2.converters.TransformersConverter(name).convert(str(folder), quantization="int8", force=True)
    tokenizer = AutoTokenizer.from_pretrained(name)
    teacher = ctranslate2.Translator(str(folder), inter_threads=os.cpu_count(), intra_threads=1)
    asked = tokenizer([f"translate English to German: {sentence}" for sentence in sentences])["input_ids"]
    answers = teacher.translate_batch(
        [tokenizer.convert_ids_to_tokens(ids) for ids in asked], beam_size=1, max_batch_size=96, max_decoding_length=80
    )
    return [tokenizer.decode(tokenizer.convert_tokens_to_ids(answer.hypotheses[0])) for answer in answers]
