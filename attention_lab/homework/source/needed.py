"""Which statements of a file its definitions depend on. The rest are experiments, downloads and training."""

import ast
import dis
from collections.abc import Sequence
from functools import cache
from types import CodeType

COSTLY = {"backward", "fit", "input", "parse_args", "DataLoader", "load_dataset", "from_pretrained", "read_csv"}
COSTLY |= {"download", "urlopen", "urlretrieve", "requests", "subprocess", "system", "rmtree", "sleep", "generate"}
"""A statement that mentions one of these, or a function that does, is never needed to define a part."""


class Statement:
    def __init__(self, node: ast.stmt, filename: str, flags: int) -> None:
        self.node, self.code = node, compile(ast.Module([node], []), filename, "exec", flags)
        self.defines = node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else None
        self.binds = {each.argval for each in dis.get_instructions(self.code) if each.opname == "STORE_NAME"}
        self.reads = {each.argval for each in _instructions(self.code) if each.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
        self.changes = _changed(node)
        """The names whose objects it may change: `a` in `a.b = c`, `a[b] = c` or `a.b(c)`."""
        self.prepares_imports = (isinstance(node, ast.ImportFrom) and not self.binds) or "sys" in self.changes
        """`from x import *` may bind anything, and `sys.path.append` may be what lets an import work."""


def needed(statements: Sequence[Statement], asked: set[str]) -> list[Statement]:
    """Return, in order, the statements that make the classes, the cheap functions, `asked`, and what these read."""
    costly, functions = set(COSTLY), [each for each in statements if isinstance(each.node, ast.FunctionDef)]
    while more := {name for each in functions if words(each.code) & costly for name in each.binds} - costly:
        costly |= more
    statements = [each for each in statements if each.defines or not words(each.code) & costly]
    names = {each.defines for each in statements} - (costly - asked)
    # `torch.save(model)` does not change torch.
    imported = {name for each in statements if isinstance(each.node, ast.Import) for name in each.binds}
    while True:
        kept = [each for each in statements if each.prepares_imports or names & (each.binds | each.changes - imported)]
        if (read := {name for each in kept for name in each.reads}) <= names:
            return kept
        names |= read


@cache
def words(code: CodeType) -> frozenset[str]:
    """Return the global names and the attributes that the code reads, and its operations, such as "COMPARE_OP"."""
    every = _instructions(code)
    names = [each.argval for each in every if each.opcode in dis.hasname and each.opname.startswith("LOAD")]
    return frozenset(names + [each.opname for each in every])


@cache
def _instructions(code: CodeType) -> list[dis.Instruction]:
    inner = (each for constant in code.co_consts if isinstance(constant, CodeType) for each in _instructions(constant))
    return [*dis.get_instructions(code), *inner]


def _changed(node: ast.AST) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return set()
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
        return _root(node.value.func)
    if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        return _root(node)
    return set[str]().union(*map(_changed, ast.iter_child_nodes(node)))


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
