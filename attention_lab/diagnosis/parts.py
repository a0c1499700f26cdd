"""Parts of a module that training will not reach: unregistered, never called, thrown away, or one in place of many."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from inspect import unwrap

from torch import nn

from attention_lab.runners.wrapped.lines import Line, is_the_users, line_that_sets
from attention_lab.runners.wrapped.twin import names_in

from .findings import Finding, Note
from .grid import Grid
from .subject import Subject

CONTAINERS = (nn.ModuleList, nn.ModuleDict, nn.Sequential)
HEAD_NAME = re.compile(r"head|pool|cls|class|generator|nsp|next_sent|out|proj|predict|seg|type")
"""Outside the layers, a part of such a name may be for another task, or for the caller to apply."""


@dataclass(frozen=True)
class Submodule:
    path: str
    module: nn.Module
    owner: nn.Module
    """The nearest module above it that is not a mere list."""
    attribute: str
    """The name under which `owner` holds it, or holds its list."""

    @property
    def line(self) -> Line | None:
        return line_that_sets(self.owner, self.attribute)

    @property
    def matrices(self) -> int:
        return sum(each.ndim > 1 for each in self.module.parameters())

    @property
    def in_a_layer(self) -> bool:
        return any(name.isdigit() for name in self.path.split("."))


def parts_grid(name: str, wrong: Mapping[str, int]) -> Grid:
    """Draw how many numbers each of these parts holds."""
    return Grid.of(name, [[count] for count in wrong.values()], True, [*wrong], [""])


def listed(paths: Mapping[str, int]) -> dict[str, object]:
    return {"places": ", ".join([*paths][:4]) + (", …" if len(paths) > 4 else ""), "count": sum(paths.values())}


def unregistered_layers(subject: Subject) -> Iterator[Finding]:
    """Only those count that the pass used and that are meant to learn: a frozen copy may be hidden on purpose."""
    module, lost = subject.callee.module, dict[str, int]()
    unseen = subject.watched.parameters.keys() - set(map(id, module.parameters()))
    for place, holder in subject.callee.unregistered.items():
        held = holder.parameters() if isinstance(holder, nn.Module) else [holder]
        if own := [each for each in held if each.requires_grad and id(each) in unseen]:
            lost[place] = sum(each.numel() for each in own)
            unseen -= set(map(id, own))
    if lost:
        owner, _, attribute = next(iter(lost)).partition("[")[0].rpartition(".")
        line = line_that_sets(module.get_submodule(owner), attribute)
        yield Finding("unregistered_layers", "unregistered", listed(lost), line, parts_grid("parts", lost))
    elif passing := [use for use in subject.watched.first_uses if id(use[0]) in unseen and use[0].requires_grad]:
        sizes = {str(line): each.numel() for each, line in passing}
        if not subject.callee.call:
            yield Finding("unregistered_layers", "not_held", listed(sizes), passing[0][1], parts_grid("parts", sizes))


def unused_layers(subject: Subject) -> Iterator[Finding | Note]:
    parts, marks = list(_parts(subject.callee.module)), subject.watched.parameters
    reached = subject.watched.origin(subject.layout.outputs[0])
    found: defaultdict[str, list[Submodule]] = defaultdict(list)
    first_paths: dict[int, str] = {}
    above: tuple[str, ...] = ()
    for part in parts:
        if part.path.startswith(above) or not (
            own := [each for each in part.module.parameters() if each.requires_grad]
        ):
            continue
        first_path = first_paths.setdefault(id(part.module), part.path)
        used = [marks[id(each)] for each in own if id(each) in marks]
        if first_path != part.path:
            form = "shared" if part.matrices > 1 and _without_numbers(first_path) == _without_numbers(part.path) else ""
        elif not used:
            form = _verdict_on_uncalled(subject, part, parts)
        elif not any(mark & reached for mark in used):
            # Outside the layers, a part with no attention may give a second output.
            attends = any(site.origin & sum(used) for site in subject.layout.of())
            form = "thrown_away" if part.matrices and (part.in_a_layer or attends) else ""
        else:
            continue
        found[form].append(part)
        above += (f"{part.path}.",)
    for form in ("shared", "never_called", "thrown_away"):
        if sizes := {part.path: sum(each.numel() for each in part.module.parameters()) for part in found[form]}:
            yield Finding("unused_layers", form, listed(sizes), found[form][0].line, parts_grid("parts", sizes))
    if found["maybe"]:
        yield Note("not_called", listed({part.path: 0 for part in found["maybe"]}))
    matrices = [(kind, id(each.weight)) for (kind, _), each in subject.layout.linears.items()]
    if not found["shared"] and len(set(matrices)) < len(matrices):
        yield Note("layers_shared")


def _verdict_on_uncalled(subject: Subject, part: Submodule, parts: list[Submodule]) -> str:
    """Return "never_called" for a mistake, "maybe" for what may be meant, and nothing for what is harmless."""
    used = [each for each in parts if any(id(held) in subject.watched.parameters for held in each.module.parameters())]
    name = part.path.rpartition(".")[2]
    if name.isdigit():
        expert = "routed" in subject.watched.lines
        return "never_called" if part.matrices and not expert else ""
    pattern = (
        not part.in_a_layer
        and part.matrices > 1
        and any(type(each.module) is type(part.module) and each.in_a_layer for each in used)
    )
    optional = any(type(each.owner) is type(part.owner) and each.path.endswith(f".{name}") for each in used)
    if pattern or optional:
        return ""
    if not part.in_a_layer and (HEAD_NAME.search(name) or subject.callee.call):
        return "maybe"
    if not _is_mentioned(name, part.owner):
        return "never_called"
    idle_cross = subject.callee.inputs == 1 and re.search(r"cross|enc|src|mem", name)
    return "never_called" if part.matrices > (not part.in_a_layer) and not idle_cross else "maybe"


def _parts(
    owner: nn.Module, holder: nn.Module | None = None, path: str = "", attribute: str = ""
) -> Iterator[Submodule]:
    """Yield every part before its own parts. One that is held in several places comes once for each."""
    holder = owner if holder is None else holder
    for name, module in holder.named_modules(remove_duplicate=False):
        if name and "." not in name:
            yield (part := Submodule(path + name, module, owner, attribute or name))
            inside = (
                (owner, module, f"{part.path}.", part.attribute)
                if isinstance(module, CONTAINERS)
                else (module, None, f"{part.path}.")
            )
            yield from _parts(*inside)


def _is_mentioned(name: str, owner: nn.Module) -> bool:
    """Say whether any method of `owner` but its constructor has this name in its code."""
    methods = (each for cls in type(owner).__mro__ for called, each in vars(cls).items() if called != "__init__")
    codes = [code for each in methods if callable(each) and (code := getattr(unwrap(each), "__code__", None))]
    return not any(map(is_the_users, codes)) or any(name in names_in(code) for code in codes if is_the_users(code))


def _without_numbers(path: str) -> str:
    return re.sub(r"\d+", "", path)
