"""The definitions in a student's file, each of which may be the answer to a part."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import isfunction, unwrap
from typing import Any

from torch import Tensor, nn

from .comparing.anatomy import BLOCKS, is_like_t5, parts_inside
from .comparing.building import Build, Builder, is_clear, plans
from .comparing.results import call, members, successes
from .comparing.versions import DesignChoices
from .report import Mistake, Unlike, Unsure
from .source.needed import COSTLY, words
from .source.sizes import AnyConfig
from .submission import Submission

NEVER_CALLED = COSTLY | {"open", "save", "load", "remove", "unlink", "os", "shutil", "show", "savefig", "exit"}
"""A function that mentions one of these is no part of a Transformer, and is not called to find out."""
CONVERTING = re.compile(r"~|logical_not|masked_fill|where\(|\b1(\.0)? - |mask\w* [=!]= (0|1|False|True)\b")
BOTH_TYPES = {"dtype", "is_floating_point", "scaled_dot_product_attention", "MultiheadAttention"}
MOST_BUILDS = 6


class Answers:
    """What is known about one file while its parts are checked."""

    def __init__(self, submission: Submission) -> None:
        self.submission, namespace = submission, vars(submission.module)
        own = dict.fromkeys(filter(submission.owns, namespace.values()))
        self.classes = [each for each in own if isinstance(each, type) and issubclass(each, nn.Module)]
        self.functions = [each for each in own if not isinstance(each, type)]
        self.builder = Builder(namespace, self.classes)
        self.conventions: set[str] = set()
        """How its attention reads a mask: "look", "block" or "add"."""
        self.attentions: set[str] = set()
        """The names of the definitions that do so."""

    @cached_property
    def candidates(self) -> list["Answer"]:
        """Every class, and every function or method that it is safe to call."""
        found = [Answer(self, each, each.__name__) for each in self.functions]
        for kind in self.classes:
            found += [Answer(self, each, name, kind) for name, each in _methods(kind).items() if name != "forward"]
        safe = [each for each in found if not each.name.startswith("__") and not each.mentions(NEVER_CALLED)]
        return [Answer(self, each, each.__name__) for each in self.classes] + safe

    def words(self, definition: Any, depth: int = 2) -> set[str]:
        """Return the names that a definition mentions, with those of the student's functions that it calls."""
        functions = [definition]
        if isinstance(definition, type):
            kinds = [kind for kind in definition.__mro__ if kind in self.classes]
            functions = [each for kind in kinds for each in _methods(kind).values()]
        found = {word for each in functions for word in words(unwrap(each).__code__)}
        called = [each for each in self.functions if each.__name__ in found] if depth else []
        return found.union(*(self.words(each, depth - 1) for each in called))

    def may_scale_weights(self) -> bool:
        """Whether any attention layer, alone or in the model that sets its weights, may have its scale in W_Q."""
        models = [build.module for kind in self.classes for build in self.builder.builds(kind)[:1]]
        return any(map(is_like_t5, parts_inside(nn.Sequential(*models), "attention")))


def _methods(kind: type) -> dict[str, Any]:
    functions = {name: getattr(each, "__func__", each) for name, each in vars(kind).items()}
    return {name: each for name, each in functions.items() if isfunction(each)}


@dataclass(frozen=True)
class Answer:
    file: Answers
    definition: Any
    name: str
    owner: type | None = None
    """The class of which it is a method."""
    strict: bool = False
    """Whether it is a filled-in stub. Then it is held to the stub's conventions, and a crash is a mistake."""

    def mentions(self, names: set[str]) -> bool:
        return not names.isdisjoint(self.file.words(self.definition))

    def is_used(self, by: Any = None) -> bool:
        """Whether another definition mentions it, or that one definition does."""
        others = [by] if by else [*self.file.classes, *self.file.functions]
        return any(self.name in self.file.words(each, 0) for each in others if each is not self.definition)

    def builds(self) -> list[Build]:
        """Return the ways to make it, or to make the class of which it is a method."""
        kind = self.owner or self.definition
        return self.file.builder.builds(kind) if isinstance(kind, type) else []

    def callable(self) -> Any:
        """Return it as a function: a method is bound to a module, and a class without weights is built."""
        if self.owner:
            instance = self.builds()[0].module if self.builds() else AnyConfig(self.file.builder.namespace)
            return vars(self.owner)[self.name].__get__(instance, self.owner)
        if not isinstance(self.definition, type):
            return self.definition
        if not (builds := [each for each in self.builds() if each.kind == "weightless"]):
            raise Unlike
        return builds[0].module

    def outputs(self, function: Callable[..., Any], values: Mapping[str, object]) -> Iterator[list[Tensor]]:
        """Call the function with each likely choice of these values as its arguments, and yield each call's tensors."""
        arguments = (self.file.builder.arguments(plan, **values) for plan in plans(function, list(values), loose=True))
        for result in successes(lambda named: call(function, **named), arguments):
            yield [each for each in members(result) if isinstance(each, Tensor)]

    def check_builds(self, kind: str, check: Callable[["Answer", Build], DesignChoices | None]) -> DesignChoices | None:
        """Check each way of building it that gives this kind of part, until one is right."""
        every = [] if self.owner else self.builds()
        if self.strict and not every:
            raise self.file.builder.errors[self.definition]
        builds = every[:1] if self.strict else [each for each in every if each.kind == kind][:MOST_BUILDS]
        if not builds:
            raise Unlike
        # At other sizes, an attention layer can look like a block, and the reverse.
        likeliest = every[0].kind
        if likeliest != builds[0].kind and (likeliest == "attention" or (kind == "attention" and likeliest in BLOCKS)):
            raise Unlike
        errors: list[Exception] = []
        for build in builds:
            try:
                return check(self, build)
            except Exception as error:
                errors.append(error)
                # Sizes that were only guessed may be what is wrong.
                if type(error) in (Mistake, Unsure) and is_clear(build.plan):
                    break
        raise next((each for each in errors if type(each) is Mistake), errors[0])

    def note_convention(self, encoding: str) -> None:
        """Note how this attention reads a mask, so that the functions that make masks can be held to it."""
        self.file.attentions.add(self.name)
        self.file.conventions.add(encoding.partition(":")[0])
        if self.mentions(BOTH_TYPES):
            self.file.conventions.add("add")
        if encoding == "add":
            self.file.conventions.add("block")  # -inf is True to code that converts it.

    def may_convert_masks(self) -> bool:
        """Whether any code but this and the attention could turn a mask into another convention."""
        statements = self.file.submission.statements
        nodes = [each.node for each in statements if each.defines and each.defines not in self.file.attentions]
        functions = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.FunctionDef))
        return any(CONVERTING.search(ast.unparse(each)) for each in functions if each.name != self.name)

    def drops_a_mask(self) -> bool:
        """Whether it, or a definition that it uses, calls `masked_fill` and drops the result."""
        names = {self.name, *self.file.words(self.definition)}
        sources = (ast.unparse(each.node) for each in self.file.submission.statements if each.defines in names)
        return any(re.search(r"\n +\w+\.masked_fill\(", source) for source in sources)
