"""Tiny Hugging Face models with random weights, and real tokenizers of each kind. They need no network."""

import io
import json
import re

import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

SPECIAL = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
FRAME = ["<pad>", "<unk>", "<s>", "</s>"]
UKRAINIAN = ["Кіт ганявся за собакою.", "Я люблю чай.", "Фільм був дуже добрий.", "Собака біжить до дверей."]


def save_model(path, pairs, architecture, tokens, changes):
    """`architecture` names its class, `tokens` one of TOKENIZERS, and `changes` go into its config."""
    maker = getattr(transformers, architecture)
    family = maker.config_class.__name__.removesuffix("Config")
    tokenizer = TOKENIZERS[tokens or ("marian" if family == "Marian" else "words")](path, pairs)
    if tokens in (None, "words") and family != "Marian" and not architecture.endswith(("LMHeadModel", "CausalLM")):
        tokenizer.backend_tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save_pretrained(path)
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = maker(maker.config_class(**_config(family, tokenizer) | changes))
        for parameter in model.parameters():
            parameter += 0.2 * torch.randn_like(parameter) * parameter.requires_grad
    model.save_pretrained(path)
    if family == "ViT":
        transformers.ViTImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(path)
    if family == "CLIP":
        transformers.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32).save_pretrained(path)
    return path


def _config(family, tokenizer):
    sizes = {"hidden_size": 24, "num_attention_heads": 4, "num_hidden_layers": 2, "intermediate_size": 32}
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    text, vision = sizes | ids, {**sizes, "image_size": 32, "patch_size": 8, "num_attention_heads": 3}
    stack = {"layers": 2, "attention_heads": 4, "ffn_dim": 32}
    stacks = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in stack.items()}
    stacks |= {**ids, "d_model": 24, "init_std": 0.3, "forced_eos_token_id": 3}
    if family == "Marian" and tokenizer.separate_vocabs:
        stacks |= {"share_encoder_decoder_embeddings": False, "decoder_vocab_size": len(tokenizer.target_encoder)}
    t5 = {**text, "d_kv": 6, "d_ff": 32, "num_decoder_layers": 2, "decoder_start_token_id": 0}
    grouped = {**text, "num_key_value_heads": 2}
    return {
        **dict.fromkeys(["Llama", "Mistral", "Qwen2", "BitNet"], grouped),
        **dict.fromkeys(["Gemma2", "Qwen3"], grouped | {"head_dim": 6}),
        **dict.fromkeys(["T5", "MT5"], t5),
        "OPT": {**text, "ffn_dim": 32, "word_embed_proj_dim": 24},
        "Albert": {**text, "embedding_size": 8},
        "ModernBert": {**text, "local_attention": 4, "cls_token_id": 2, "sep_token_id": 3},
        "DebertaV2": {**text, "relative_attention": True, "pos_att_type": ["c2p", "p2c"], "pooler_hidden_size": 24},
        "Deberta": {**text, "relative_attention": True, "pos_att_type": ["c2p", "p2c"]},
        "GPTNeo": {**text, "attention_types": [[["global", "local"], 1]], "window_size": 8},
        "Bart": {**stacks, "decoder_start_token_id": 3},
        "Marian": {**stacks, "decoder_start_token_id": 0, "scale_embedding": True},
        "ViT": {**vision, "num_labels": 12},
        "CLIP": {"text_config": text, "vision_config": vision, "projection_dim": 8},
    }.get(family, text)


def _words(path, pairs):
    words = [*SPECIAL.values(), *sorted({*re.findall(r"\w+|\S", str(pairs)), "a", "on"})]
    core = Tokenizer(models.WordPiece({word: n for n, word in enumerate(words)}, unk_token="[UNK]"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **SPECIAL)


def _bytes(path, pairs, framed=False):
    """GPT-2's kind, or with a frame, RoBERTa's and BART's."""
    merges = [("Ġ", "t"), ("h", "e"), ("Ġt", "he"), ("a", "t"), ("Ġ", "c"), ("Ġc", "at"), ("Ċ", "Ċ")]
    pieces = [*FRAME, "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    if framed:
        return transformers.RobertaTokenizer(vocabulary, merges)
    return transformers.GPT2Tokenizer(vocabulary, merges, unk_token="</s>", bos_token="</s>", eos_token="</s>")


def _chat(path, pairs):
    """GPT-2's kind, with a chat template."""
    tokenizer = _bytes(path, pairs)
    tokenizer.chat_template = (
        "{% for m in messages %}<s>{{ m.role }}\n{{ m.content | trim }}</s>\n{% endfor %}"
        "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
    )
    return tokenizer


def _word_ends(path, pairs):
    """CLIP's kind."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    frame = [*FRAME[:2], "<|startoftext|>", "<|endoftext|>"]
    pieces = [*frame, *letters, *(f"{letter}</w>" for letter in letters), "at</w>", "cat</w>"]
    return transformers.CLIPTokenizer({piece: n for n, piece in enumerate(pieces)}, [("a", "t</w>"), ("c", "at</w>")])


def _byte_fallback(path, pairs):
    """Llama's kind."""
    pieces = [*FRAME, *(f"<0x{byte:02X}>" for byte in range(256)), *"▁abcdefghiklmnorstuvwyT.,", "▁t", "ea", "▁tea"]
    merges = [("▁", "t"), ("e", "a"), ("▁t", "ea")]
    return transformers.LlamaTokenizer({piece: n for n, piece in enumerate(pieces)}, merges, add_bos_token=True)


def _sentinels(path, pairs):
    """T5's kind."""
    known = sorted({*re.findall(r"\S", str(pairs)), "▁", *(f"▁{word}" for word in re.findall(r"\w+", str(pairs)))})
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in (*FRAME, *known)], unk_id=1))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    core.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 3)])
    frame = {"pad_token": "<pad>", "unk_token": "<unk>", "eos_token": "</s>"}
    sentinels = ["<extra_id_0>", "<extra_id_1>"]
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, extra_special_tokens=sentinels, **frame)


def _marian(path, pairs, separate=False, codes=()):
    """A SentencePiece model for each language. As in the real ones, ids are a vocabulary file's and not theirs."""
    known = []
    for side, texts in {"source": [english for english, _ in pairs], "target": UKRAINIAN}.items():
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts * 3), model_writer=(file := io.BytesIO()), vocab_size=60,
            hard_vocab_limit=False, num_threads=1, minloglevel=2,
        )  # fmt: skip
        (path / f"{side}.spm").write_bytes(file.getvalue())
        model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
        known.append({model.id_to_piece(n) for n in range(len(model))} - {*FRAME})
    files = {"vocab": known[0], "target_vocab": known[1]} if separate else {"vocab": known[0] | known[1] | {*codes}}
    for name, pieces in files.items():
        (path / f"{name}.json").write_text(json.dumps({piece: n for n, piece in enumerate(FRAME + sorted(pieces))}))
    names = ["source.spm", "target.spm", *(f"{name}.json" for name in files)]
    languages = {"source_lang": "en", "target_lang": "zle" if codes else "uk"}
    return transformers.MarianTokenizer(*(str(path / name) for name in names), separate_vocabs=separate, **languages)


TOKENIZERS = {
    "words": _words,
    "bytes": _bytes,
    "framed bytes": lambda *given: _bytes(*given, framed=True),
    "chat": _chat,
    "word ends": _word_ends,
    "byte fallback": _byte_fallback,
    "sentinels": _sentinels,
    "marian": _marian,
    "two vocabularies": lambda *given: _marian(*given, separate=True),
    "language codes": lambda *given: _marian(*given, codes=[">>ukr<<", ">>rus<<"]),
}
