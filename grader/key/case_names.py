"""Which of a case's variables are its own, and which it shares with the module on purpose."""

import symtable
import warnings
from collections.abc import Iterator
from functools import lru_cache

from grader.model.spec import Case, CaseKind, Task

_REFLECTION = frozenset({"globals", "locals", "vars", "dir"})


def own_names(task: Task, case: Case) -> tuple[str, ...]:
    """Those that the case or `setup` binds, and that no function of the references' or of `setup` uses.

    With no reference there is no telling what a right solution uses, so all are shared.
    """
    if not task.references or case.kind in (CaseKind.PROGRAM, CaseKind.TEST):
        return ()
    snippet = case.source if case.kind is CaseKind.CODE else ""
    shared = set().union(*(_used_by_functions(text) for text in (task.setup, *(each.text for each in task.references))))
    # A `global` statement can set a name only where the case's own are kept.
    declared = {symbol.get_name() for symbol in _symbols(snippet) if symbol.is_declared_global()}
    mentioned = {symbol.get_name() for symbol in _symbols(case.source.strip()) if symbol.is_global()}
    own = (bound_names(snippet) | bound_names(task.setup) | declared) - shared - {task.function}
    if not _REFLECTION.isdisjoint((shared | mentioned) - own) or not declared <= own:
        return ()
    return tuple(sorted(own))


def bound_names(text: str) -> set[str]:
    table = _table(text)
    symbols = table.get_symbols() if table else ()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


def _used_by_functions(text: str) -> set[str]:
    table = _table(text)
    inner = (symbol for child in (table.get_children() if table else ()) for symbol in _within(child))
    return {symbol.get_name() for symbol in inner if symbol.is_global()}


def _symbols(text: str) -> Iterator[symtable.Symbol]:
    if table := _table(text):
        yield from _within(table)


def _within(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from table.get_symbols()
    for child in table.get_children():
        yield from _within(child)


@lru_cache(maxsize=8)
def _table(text: str) -> symtable.SymbolTable | None:
    """None if it doesn't compile, which running it reports."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return symtable.symtable(text, "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
