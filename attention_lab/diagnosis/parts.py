"""Parts of a module that training will not reach: unregistered, never called, thrown away, or one in place of many."""

import dis
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from inspect import unwrap
from typing import NamedTuple

from torch import nn

from attention_lab.runners.wrapped.lines import Line, is_the_users, line_that_sets
from attention_lab.runners.wrapped.twin import names_in

from .findings import Finding, Note
from .grid import Grid
from .subject import Subject

CONTAINERS = (nn.ModuleList, nn.ModuleDict, nn.Sequential)
HEAD_NAME = re.compile(r"head|pool|cls|class|generator|nsp|next_sent|out|proj|predict|seg|type")
"""Outside the layers, a part of such a name may be for another task, or for the caller to apply."""


class Submodule(NamedTuple):
    path: str
    module: nn.Module
    owner: nn.Module
    """The nearest module above it that is not a mere list."""
    attribute: str
    """The name under which `owner` holds it, or holds its list."""

    @property
    def matrices(self) -> int:
        return sum(each.ndim > 1 for each in self.module.parameters())

    @property
    def in_a_layer(self) -> bool:
        return any(name.isdigit() for name in self.path.split("."))


def parts_finding(name: str, form: str, sizes: Mapping[str, int], line: Line | None) -> Finding:
    """Return a finding that lists some parts, with how many numbers each holds."""
    picture = Grid.of("parts", [[size] for size in sizes.values()], True, [*sizes], [""])
    return Finding(name, form, {"places": _listed([*sizes]), "count": sum(sizes.values())}, line, picture)


def unregistered_layers(subject: Subject) -> Iterator[Finding]:
    """Only those count that the pass used and that are meant to learn: a frozen copy may be hidden on purpose."""
    module = subject.call.module
    uses = subject.trace.parameters
    lost = Counter[str]()
    unseen = {each for each in uses if each.requires_grad} - set(module.parameters())
    for place, holder in subject.call.unregistered.items():
        if held := unseen.intersection(holder.parameters() if isinstance(holder, nn.Module) else [holder]):
            lost[place] = sum(each.numel() for each in held)
            unseen -= held
    if lost:
        owner, _, attribute = next(iter(lost)).partition("[")[0].rpartition(".")
        line = line_that_sets(module.get_submodule(owner), attribute)
        yield parts_finding("unregistered_layers", "unregistered", lost, line)
    elif (lines := {each: uses[each][0].line for each in uses if each in unseen}) and not subject.call.function:
        for each, line in lines.items():
            lost[str(line)] += each.numel()
        yield parts_finding("unregistered_layers", "not_held", lost, next(iter(lines.values())))


def unused_layers(subject: Subject) -> Iterator[Finding | Note]:
    parts = list(_parts(subject.call.module))
    uses = subject.trace.parameters
    found: defaultdict[str, list[Submodule]] = defaultdict(list)
    first_paths: dict[int, str] = {}
    judged: tuple[str, ...] = ()
    for part in parts:
        learned = [each for each in part.module.parameters() if each.requires_grad]
        if part.path.startswith(judged) or not learned:
            continue
        marks = sum({step.mark for each in learned for step in uses.get(each, ())})
        if (first := first_paths.setdefault(id(part.module), part.path)) != part.path:
            same_list = re.sub(r"\d+", "", first) == re.sub(r"\d+", "", part.path)
            form = "shared" if part.matrices > 1 and same_list else ""
        elif not marks:
            form = _verdict_on_uncalled(subject, part, parts)
        elif not marks & subject.trace.origin(subject.trace.output):
            # Outside the layers, a part with no attention may give a second output.
            attends = any(site.step.origin & marks for site in subject.layout.of())
            form = "thrown_away" if part.matrices and (part.in_a_layer or attends) else ""
        else:
            continue
        found[form].append(part)
        judged += (f"{part.path}.",)
    for form in (form for form in ("shared", "never_called", "thrown_away") if found[form]):
        sizes = {part.path: sum(each.numel() for each in part.module.parameters()) for part in found[form]}
        line = line_that_sets(found[form][0].owner, found[form][0].attribute)
        yield parts_finding("unused_layers", form, sizes, line)
    if found["maybe"]:
        yield Note("not_called", {"places": _listed([part.path for part in found["maybe"]])})
    matrices = [(kind, id(each.weight)) for (kind, _), each in subject.layout.linears.items()]
    if not found["shared"] and len(set(matrices)) < len(matrices):
        yield Note("layers_shared")


def _verdict_on_uncalled(subject: Subject, part: Submodule, parts: list[Submodule]) -> str:
    """Return "never_called" for a mistake, "maybe" for what may be meant, and nothing for what is harmless."""
    name = part.path.rpartition(".")[2]
    outside = not part.in_a_layer
    if name.isdigit():
        # A router may have sent an expert no token. A whole layer has more matrices than an expert.
        may_be_an_expert = part.matrices < 4 and subject.trace.named("topk", "argmax", "max", "sort")
        return "never_called" if part.matrices and not may_be_an_expert else ""
    used = [each for each in parts if subject.trace.parameters.keys() & each.module.parameters()]
    copied = any(type(each.module) is type(part.module) and each.in_a_layer for each in used)
    optional = any(type(each.owner) is type(part.owner) and each.path.endswith(f".{name}") for each in used)
    if optional or (copied and outside and part.matrices > 1 and not _is_only_built(name, part.owner)):
        return ""
    if outside and (HEAD_NAME.search(name) or subject.call.function):
        return "maybe"
    idle_cross = subject.call.inputs == 1 and re.search(r"cross|enc|src|mem", name)
    mistake = not _is_mentioned(name, part.owner) or (part.matrices > outside and not idle_cross)
    return "never_called" if mistake else "maybe"


def _parts(module: nn.Module, above: Submodule | None = None) -> Iterator[Submodule]:
    """Yield every part before its own parts. One that is held in several places comes once for each."""
    for name, held in module.named_modules(remove_duplicate=False):
        if name and "." not in name:
            part = Submodule(f"{above.path}.{name}" if above else name, held, module, name)
            if above and isinstance(module, CONTAINERS):
                part = part._replace(owner=above.owner, attribute=above.attribute)
            yield from (part, *_parts(held, part))


def _is_mentioned(name: str, owner: nn.Module) -> bool:
    """Say whether any method of `owner` but its constructor has this name in its code."""
    methods = (each for cls in type(owner).__mro__ for called, each in vars(cls).items() if called != "__init__")
    codes = [code for each in methods if callable(each) and (code := getattr(unwrap(each), "__code__", None))]
    return not any(map(is_the_users, codes)) or any(name in names_in(code) for code in codes if is_the_users(code))


def _is_only_built(name: str, owner: nn.Module) -> bool:
    """Say whether the constructor has `self.name = Layer(...)` and never reads it, so that no list holds its copies."""
    code = getattr(type(owner).__init__, "__code__", None)
    steps = list(dis.get_instructions(code)) if code and is_the_users(code) else []
    uses = [at for at, step in enumerate(steps) if step.argval == name]
    return len(uses) == 1 and steps[uses[0] - 2].opname.startswith("CALL")


def _listed(paths: list[str]) -> str:
    return ", ".join(paths[:4]) + (", …" if len(paths) > 4 else "")
