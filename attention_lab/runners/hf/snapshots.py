"""Which of a Hugging Face model's files the lab needs, and whether the copies in the cache are sound."""

import hashlib
import json
from collections.abc import Collection, Iterable
from fnmatch import fnmatch
from pathlib import Path

from safetensors import SafetensorError, safe_open

from attention_lab.locales import say
from attention_lab.model import InputError

SINGLE, INDEX = "model.safetensors", "model.safetensors.index.json"
SMALL = ["*.json", "*.txt", "*.model", "*.spm", "*.jinja"]
POOLING = "1_Pooling/config.json"
"""Says how a sentence encoder makes one vector of its tokens'."""
READERS = ["tokenizer.json", "vocab.*", "*.model", "*processor_config.json"]


def matching(names: Iterable[str], patterns: list[str]) -> list[str]:
    return [name for name in names if "/" not in name and any(fnmatch(name, pattern) for pattern in patterns)]


def has_weights(names: Collection[str]) -> bool:
    return SINGLE in names or INDEX in names


def has_only_pickles(names: Collection[str]) -> bool:
    return bool(matching(names, ["pytorch_model*.bin"])) and not has_weights(names)


def check_files(names: Collection[str], name: object) -> None:
    """Refuse the files of a model that has to be merged or converted first, and say how."""
    if "adapter_config.json" in names:
        raise InputError(say("hf.adapter", name=name))
    if has_only_pickles(names):
        raise InputError(say("hf.pickle", name=name))


def small_files(names: Collection[str]) -> list[str]:
    return [*matching(names, SMALL), *{POOLING} & set(names)]


def weight_files(names: Collection[str], folder: Path) -> list[str]:
    """Return the single file, which transformers prefers too, or else the shards that the folder's index names."""
    if SINGLE in names or not (folder / INDEX).exists():
        return [SINGLE]
    return sorted(set(json.loads((folder / INDEX).read_bytes())["weight_map"].values()))


def is_damaged(path: Path, size: int) -> bool:
    """Whether the file has another size than the hub listed, cannot be parsed, or has changed since its download."""
    if size and path.stat().st_size != size:
        return True
    try:
        if path.suffix == ".safetensors":
            safe_open(path, "pt")
        elif path.name in ("config.json", INDEX):
            json.loads(path.read_bytes())
    except (SafetensorError, ValueError):
        return True
    # The link is made when the download ends. Hashing only after a later write keeps loading quick.
    return path.stat().st_mtime_ns > path.lstat().st_mtime_ns and not _matches_its_hash(path)


def _matches_its_hash(link: Path) -> bool:
    """Whether the file has the hash that the cache names it by: SHA-256 for a large file, and Git's for a small one."""
    named = link.readlink().name
    start = hashlib.sha256() if len(named) == 64 else hashlib.sha1(b"blob %d\0" % link.stat().st_size)
    with link.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == named
