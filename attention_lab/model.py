"""In a checkout, this name stands for the top-level model/. The wheel has the folder here instead.

A wheel that installed a top-level `model` would collide with a student's own model.py.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from model import *  # noqa: F403
else:
    spec = spec_from_file_location(__name__, Path(__file__).parents[1] / "model" / "__init__.py")
    sys.modules[__name__] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[__name__])
