"""A module whose attention is not between its tokens. It has no maps to draw, but `diagnose` can name its bug."""

from typing import Any, NoReturn

from torch import nn

from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities

from .survey import NotBetweenTokens


class Undrawable(BaseRunner):
    can = Capabilities(purpose="encode", answers="nothing", diagnosable=True)

    def __init__(self, module: nn.Module, flaw: NotBetweenTokens) -> None:
        self.module, self.flaw, self.sizes = module, flaw, {}

    @property
    def version(self) -> int:
        """Its bug is in its code, whatever its weights are."""
        return hash((self.flaw.form, self.flaw.line))

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(str(self.flaw))

    prepare = require = _prepare = _forward = projection = _refuse
