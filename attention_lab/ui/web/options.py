"""How a server is set up. The command line and `lab.serve` both come here, so they read the environment alike."""

import os
from dataclasses import dataclass
from os import PathLike
from typing import Any, Self

from attention_lab.locales import say
from attention_lab.model import InputError

ENVIRONMENT = {
    "host": "GRADIO_SERVER_NAME",
    "port": "GRADIO_SERVER_PORT",
    "root_path": "GRADIO_ROOT_PATH",
    "password": "ATTENTION_LAB_PASSWORD",
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """One field for each flag in docs/hosting.md."""

    host: str = "127.0.0.1"
    port: int | None = None
    device: str = "auto"
    password: str | None = None
    public: bool = False
    allow_training: bool = False
    presets: bool = True
    model_memory: float = 2.0
    lessons: str | PathLike[str] | None = None
    root_path: str | None = None
    share: bool = False
    open_browser: bool = False

    @classmethod
    def read(cls, **given: Any) -> Self:
        """Take each option from `given`. One that is missing, None or empty comes from the environment."""
        found: dict[str, Any] = {name: os.environ[each] for name, each in ENVIRONMENT.items() if os.environ.get(each)}
        # Who may see a Space is set on Hugging Face.
        found["public"] = given.pop("public", False) or "SPACE_ID" in os.environ
        found |= {name: value for name, value in given.items() if value not in (None, "")}
        if isinstance(port := found.get("port"), str):
            if not port.strip().isdecimal():
                raise InputError(say("serve.port", value=port))
            found["port"] = int(port)
        return cls(**found)
