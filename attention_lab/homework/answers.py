"""The definitions in a student's file, each of which may be the answer to a part."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from dis import opmap
from inspect import isfunction, unwrap
from types import CodeType
from typing import Any

from torch import nn

from .comparing.building import Build, Builder, is_clear
from .comparing.versions import Faults
from .report import Mistake, Unsure
from .source.needed import COSTLY
from .source.sizes import AnyConfig
from .submission import Submission

NEVER_CALLED = COSTLY | {"open", "save", "load", "remove", "unlink", "os", "shutil", "show", "savefig", "exit"}
"""A function that mentions one of these is no part of a Transformer, and is not called to find out."""
CONVERTING = re.compile(r"~|logical_not|masked_fill|where\(|\b1(\.0)? - |mask\w* [=!]= (0|1|False|True)\b")
BOTH_TYPES = {"dtype", "is_floating_point", "scaled_dot_product_attention", "MultiheadAttention"}
MOST_BUILDS = 6
UNEXPLAINED = {"differs", "shape", "nan", "type", "returned_nothing", "exception", "syntax", "no_input", "not_pairs"}
UNEXPLAINED |= {"plot_no_heatmap", "plot_data"}


class Unlike(Exception):
    """The definition does not behave like the part that is being looked for."""


@dataclass
class Answers:
    """What is known about one file while its parts are checked."""

    submission: Submission
    conventions: set[str] = field(default_factory=set)
    """How its attention reads a mask: "look", "block" or "add"."""
    attentions: set[str] = field(default_factory=set)
    """The names of the definitions that do so."""

    def __post_init__(self) -> None:
        namespace = vars(self.submission.module)
        own = {id(each): each for each in namespace.values() if self.submission.owns(each)}.values()
        self.classes = [each for each in own if isinstance(each, type) and issubclass(each, nn.Module)]
        self.functions = [each for each in own if not isinstance(each, type)]
        self.builder = Builder(namespace, self.classes)

    def candidates(self) -> Iterator["Answer"]:
        """Yield every class, and every function or method that it is safe to call."""
        yield from (Answer(self, each, each.__name__) for each in self.classes)
        found = [Answer(self, each, each.__name__) for each in self.functions]
        for kind in self.classes:
            methods = {name: getattr(each, "__func__", each) for name, each in vars(kind).items() if name != "forward"}
            found += [Answer(self, each, name, owner=kind) for name, each in methods.items() if isfunction(each)]
        yield from (each for each in found if not each.name.startswith("__") and not each.mentions(NEVER_CALLED))

    def words(self, definition: Any, depth: int = 2) -> set[str]:
        """Return the names that a definition mentions, with those of the student's functions that it calls."""
        members = [definition]
        if isinstance(definition, type):
            members = [each for kind in definition.__mro__ if kind in self.classes for each in vars(kind).values()]
        codes = [unwrap(each).__code__ for member in members if isfunction(each := getattr(member, "__func__", member))]
        words = set[str]().union(*map(_words, codes))
        called = [each for each in self.functions if each.__name__ in words] if depth else []
        return words.union(*(self.words(each, depth - 1) for each in called))


def _words(code: CodeType) -> set[str]:
    inner = (_words(each) for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_names, *["<compare>"] * (opmap["COMPARE_OP"] in code.co_code[::2])}.union(*inner)


@dataclass(frozen=True)
class Answer:
    file: Answers
    definition: Any
    name: str
    owner: type | None = None
    """The class of which it is a method."""
    strict: bool = False
    """Whether it is a filled-in stub. Then it is held to the stub's conventions, and a crash is a mistake."""

    @property
    def builder(self) -> Builder:
        return self.file.builder

    @property
    def conventions(self) -> set[str]:
        return self.file.conventions

    def mentions(self, words: set[str]) -> bool:
        return not words.isdisjoint(self.file.words(self.definition))

    def is_used(self, by: Any = None) -> bool:
        """Whether another definition mentions it, or that one definition does."""
        others = [by] if by else [*self.file.classes, *self.file.functions]
        return any(self.name in self.file.words(each, 0) for each in others if each is not self.definition)

    def builds(self) -> list[Build]:
        if not isinstance(self.definition, type):
            raise Unlike
        return self.builder.builds(self.definition)

    def callable(self) -> Any:
        """Return it as a function: a method is bound to a module, and a class without weights is built."""
        if self.owner:
            builds = self.builder.builds(self.owner)
            method = vars(self.owner)[self.name]
            return method.__get__(builds[0].module if builds else AnyConfig(self.builder.namespace), self.owner)
        if not isinstance(self.definition, type):
            return self.definition
        if not (builds := [each for each in self.builds() if each.kind == "weightless"]):
            raise Unlike
        return builds[0].module

    def first_right(self, kind: str, check: Callable[[Build], Faults]) -> Faults:
        """Check each way of building it that gives this kind of part, until one is right."""
        builds = [each for each in self.builds() if each.kind == kind or self.strict][
            : 1 if self.strict else MOST_BUILDS
        ]
        likeliest = self.builds()[0] if builds else None
        if likeliest and not self.strict and kind != likeliest.kind == "attention":
            raise Unlike
        if not builds and self.strict:
            raise self.builder.errors[self.definition]
        errors: list[Exception] = []
        for build in builds:
            try:
                return check(build)
            except Exception as error:
                errors.append(error)
                # Sizes that were only guessed may be what is wrong.
                if (is_named(error) or isinstance(error, Unsure)) and is_clear(build.plan):
                    break
        raise max(errors, key=is_named, default=Unlike())

    def note_convention(self, encoding: str) -> None:
        if encoding:
            self.conventions.add(encoding.partition(":")[0])
            # Code that looks at a mask's type takes both kinds, and -inf is True to code that converts it.
            self.conventions.update(["add"] * self.mentions(BOTH_TYPES), ["block"] * (encoding == "add"))
            self.file.attentions.add(self.name)

    def may_convert_masks(self) -> bool:
        """Whether any code but this and the attention could turn a mask into another convention."""
        nodes = [node for node in self.file.submission.definitions if node.name not in self.file.attentions]
        functions = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.FunctionDef))
        return any(CONVERTING.search(ast.unparse(each)) for each in functions if each.name != self.name)

    def refuse_dropped_masks(self) -> None:
        """A layer with a mask of its own, built in and never applied, would pass for an encoder's."""
        words = {self.name, *self.file.words(self.definition)}
        for node in self.file.submission.definitions:
            for each in ast.walk(node) if node.name in words else ():
                if isinstance(each, ast.Expr) and re.match(r"\w+\.masked_fill\(", ast.unparse(each)):
                    raise Mistake("mask_ignored")


def is_named(error: BaseException) -> bool:
    """Whether it is a fault in any design, and not just a result or a crash that we cannot explain."""
    return isinstance(error, Mistake) and not isinstance(error, Unsure) and error.keys[0] not in UNEXPLAINED
