"""Which statements of a file its definitions depend on. The rest are experiments, downloads and training."""

import ast
import symtable
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COSTLY = {"backward", "fit", "input", "parse_args", "DataLoader", "load_dataset", "from_pretrained", "read_csv"}
COSTLY |= {"download", "urlopen", "urlretrieve", "requests", "subprocess", "system", "rmtree", "sleep", "generate"}
"""A statement that mentions one of these, or a function that does, is never needed to define a part."""


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    filename: str
    binds: frozenset[str]
    changes: frozenset[str]
    """The names whose objects it may change: `a` in `a.b = c`, `a[b] = c` or `a.b(c)`."""
    reads: frozenset[str]

    @classmethod
    def of(cls, node: ast.stmt, filename: str) -> "Statement":
        table = symtable.symtable("", filename, "exec")
        with suppress(SyntaxError):  # Such as a top-level await, which no answer needs.
            table = symtable.symtable(ast.unparse(node), filename, "exec")
        binds = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        return cls(node, filename, frozenset(binds), frozenset(_changed(node)), frozenset(_globals_read(table)))

    @property
    def prepares_imports(self) -> bool:
        """`from x import *` may bind anything, and `sys.path.append` may be what lets an import work."""
        return (isinstance(self.node, ast.ImportFrom) and not self.binds) or "sys" in self.changes


def needed(statements: Sequence[Statement], asked: set[str]) -> list[Statement]:
    """Return, in order, the statements that make the classes, the cheap functions, `asked`, and what these read."""
    costly = costly_names(statements)
    statements = [each for each in statements if isinstance(each.node, DEFINITIONS) or not words(each.node) & costly]
    names = {each.node.name for each in statements if isinstance(each.node, DEFINITIONS)} - (costly - asked)
    # `torch.save(model)` does not change torch.
    imported = {name for each in statements if isinstance(each.node, ast.Import) for name in each.binds}
    while True:
        kept = [each for each in statements if each.prepares_imports or names & (each.binds | each.changes - imported)]
        if (read := {name for each in kept for name in each.reads}) <= names:
            return kept
        names = names | read


def costly_names(statements: Sequence[Statement]) -> set[str]:
    """Return COSTLY with the names of the functions that lead to any of it."""
    functions = [(each.node.name, words(each.node)) for each in statements if isinstance(each.node, ast.FunctionDef)]
    costly = set(COSTLY)
    while more := {name for name, used in functions if used & costly} - costly:
        costly |= more
    return costly


def words(node: ast.AST) -> set[str]:
    """Return the attributes and names that the code mentions, apart from its own parameters, such as `input`."""
    inside = list(ast.walk(node))
    mentioned = {getattr(each, "attr", None) or getattr(each, "id", "") for each in inside}
    return mentioned - {each.arg for each in inside if isinstance(each, ast.arg)}


def _globals_read(table: symtable.SymbolTable) -> set[str]:
    own = {each.get_name() for each in table.get_symbols() if each.is_referenced() and each.is_global()}
    return own.union(*map(_globals_read, table.get_children()))


def _changed(node: ast.AST) -> set[str]:
    if isinstance(node, DEFINITIONS):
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
