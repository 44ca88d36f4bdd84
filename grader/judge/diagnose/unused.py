"""Values that go to waste: a parameter that is ignored, and work that is never used or is wiped out in each round."""

import ast
from collections.abc import Iterator
from itertools import islice

from grader.judge.diagnose.code import Block, end_of, is_call, line_of, names_in, quote, start_of, within
from grader.judge.diagnose.effects import EXITS, changed_object, does_nothing, has, is_fixed, is_pure, updated_name
from grader.judge.diagnose.failure import FailedCase, length
from grader.model.results import Note

_MOST_VARIABLES = 30


def ignored_parameter(failure: FailedCase) -> Note | None:
    """The case gives a function or method a value that it never looks at."""
    for block in failure.reached:
        for position, note in block.found(_ignored_parameters):
            if _is_given(failure, block, position):
                return note
    return None


def outer_variable_not_set(failure: FailedCase) -> Note | None:
    """A function sets a variable and never uses it, and the code around it has one of that name."""
    return next(failure.found(_set_only_inside), None)


def unused_work(failure: FailedCase) -> Note | None:
    """A variable is worked out and never used, and either a whole loop is for that or the result shows no work."""
    got = failure.outcome.value
    for block in failure.reached:
        passed = failure.passed(block) if failure.wrong_result else {}
        untouched = {name for name, value in passed.items() if length(value) and failure.same(value, got)}
        for name, last in block.found(_unused_variables):
            if loop := block.loop_of(last):
                is_its_job = isinstance(loop, ast.For) and all(_only_updates(each, name) for each in loop.body)
                fits = is_its_job or bool(untouched) or (bool(passed) and length(got) == 0)
            else:
                fits = bool(untouched & names_in(last)) and _only_updates(last, name)
            if fits:
                message = (
                    f"you work out `{name}`, but nothing else depends on it. Does a later line have the wrong name?"
                )
                return block.file.on_line("unused_value", last, message)
    return None


def reset_in_loop(failure: FailedCase) -> Note | None:
    """Each round of a loop sets a variable afresh, and only the code after the loop uses it."""
    given = [each.before for call in failure.outcome.calls for each in call.arguments]
    if given and all(value in (0, 1) or length(value) in (0, 1) for value in given):
        return None  # There was no second round.
    return next(failure.found(_resets), None)


def _is_given(failure: FailedCase, block: Block, position: int) -> bool:
    if block is failure.function:
        return any(failure.argument(call, block.parameters[position]) for call in failure.outcome.calls)
    owner = block.file.blocks_at(line_of(block.node))[-2]
    is_method = isinstance(owner.node, ast.ClassDef)
    is_subclass = isinstance(owner.node, ast.ClassDef) and bool(owner.node.bases)
    # A subclass's method may have to take what it has no need of.
    if is_method and (not position or (is_subclass and block.name != "__init__")):
        return False
    name = owner.name if block.name == "__init__" else block.name
    calls = (node for node in within(failure.test) if isinstance(node, ast.Call))
    return any(
        name == getattr(call.func, "attr", getattr(call.func, "id", "")) and len(call.args) + is_method > position
        for call in calls
    )


def _ignored_parameters(block: Block) -> Iterator[tuple[int, Note]]:
    if not block.nodes or all(map(does_nothing, block.body)) or block.reads.keys() & {"locals", "vars", "eval"}:
        return
    updated = {name for each in block.all(ast.AugAssign) for name in names_in(each.target)}
    for position, name in enumerate(block.parameters):
        reads = block.reads.get(name, [])
        if name.startswith("_") or (name in updated and not block.assignments(name)):
            continue
        if (store := _overwriting(block, name)) and not any(start_of(each) < _done(store) for each in reads):
            what = "the loop" if isinstance(store, ast.For) else quote(store)
            message = f"{what} gives `{name}` a new value before the one that `{block.name}` was called with is used."
            advice = "Give the loop's variable another name." if what == "the loop" else "Use the value it is given."
            yield position, block.file.on_line("overwritten_parameter", store, f"{message} {advice}")
        elif not reads:
            message = f"`{block.name}` is given `{name}` but never uses it, so it does the same whatever `{name}` is."
            yield position, block.file.on_line("unused_parameter", block.node, message + _used_instead(block))


def _overwriting(block: Block, name: str) -> ast.stmt | None:
    """The first statement that is sure to give the name a new value before any later one can use it."""
    for statement in block.body:
        match statement:
            case ast.Assign(targets) if any(each in block.stores.get(name, ()) for each in within(targets)):
                return statement
            case ast.For(target) if name in names_in(target):
                return statement
            case ast.AugAssign(target) if name in names_in(target):
                return None
    return None


def _done(store: ast.stmt) -> tuple[int, int]:
    return end_of(store.iter if isinstance(store, ast.For) else store)


def _used_instead(block: Block) -> str:
    top = block.file.top
    for name, reads in block.reads.items():
        if name in top.stores and block.owner(name) is top and not name.isupper():
            return f" {block.file.opening(reads[0])} it uses `{name}`, which is set outside the function."
    return ""


def _set_only_inside(block: Block) -> Iterator[Note]:
    for name in block.stores:
        if name in block.reads or name in block.declared or name in block.parameters:
            continue
        outer = next((each for each in block.outer if name in each.stores or name in each.parameters), None)
        if outer and name in outer.reads and block.assignments(name):
            word = "nonlocal" if outer.name else "global"
            message = (
                f"`{name} = …` makes a new variable inside `{block.name}`, and the `{name}` outside it stays as it "
                f"was. Return the new value, or put `{word} {name}` at the start of `{block.name}`."
            )
            yield block.file.on_line("outer_variable_not_set", block.assignments(name)[0], message)


def _only_updates(statement: ast.stmt, name: str) -> bool:
    """Whether all that it does is to set or change this variable."""
    nodes = within([statement])
    if has([statement], *EXITS) or any(is_call(node, "print") for node in nodes):
        return False
    return all(updated_name(node) == name if updated_name(node) else is_pure(node) for node in nodes)


def _real_uses(block: Block, name: str) -> list[ast.Name]:
    """Where it is used, other than to work out its own next value."""
    uses = block.reads.get(name, [])
    statements = {use: block.statement_of(use) for use in uses if use in block.parents}
    updates = {each for each in set(statements.values()) if _only_updates(each, name)}
    return [use for use in uses if statements.get(use) not in updates]


def _own_variables(block: Block) -> Iterator[str]:
    """Those that are set with `=`, and whose object no other name is known to share."""
    changed = {updated_name(node) for node in block.nodes if changed_object(node)}
    for name in islice(block.stores, _MOST_VARIABLES):
        values = [each.value for each in block.assignments(name)]
        if not values or name in block.shared or name in block.parameters or name.startswith("_"):
            continue
        if name not in changed or not any(
            isinstance(each, ast.Name | ast.Subscript | ast.Attribute) for each in values
        ):
            yield name


def _unused_variables(block: Block) -> Iterator[tuple[str, ast.stmt]]:
    """Each with the last statement that works on it."""
    for name in block.found(_own_variables):
        if not _real_uses(block, name):
            yield name, block.statement_of([node for node in block.nodes if updated_name(node) == name][-1])


def _resets(block: Block) -> Iterator[Note]:
    for name in block.found(_own_variables):
        for loop in dict.fromkeys(block.loop_of(each) for each in block.assignments(name)):
            if not isinstance(loop, ast.For) or has(loop.body, *EXITS, ast.Continue):
                continue
            first = next((each for each in loop.body if name in names_in(each)), None)
            if first is None or not _sets_afresh([first], name) or _is_only_the_item(block, loop, first, name):
                continue
            if names_in(first) & set(map(updated_name, within(loop.body))) - {name, *names_in(loop.target)}:
                continue  # It is worked out from something that does build up.
            uses = [start_of(use) for use in _real_uses(block, name) if start_of(use) > start_of(loop)]
            is_start = isinstance(first, ast.Assign) and not names_in(first.value) & names_in(loop.target)
            is_built_on = sum(updated_name(node) == name for node in within(loop.body)) > 1
            if uses and min(uses) > end_of(loop) and (is_built_on or not is_start):
                advice = (
                    "Should this line come before the loop?" if is_start else "What should it keep from the others?"
                )
                message = f"`{name}` is set afresh in every round of the loop {block.file.on_place(loop)}, so only the"
                yield block.file.on_line("reset_in_loop", first, f"{message} last round counts. {advice}")


def _sets_afresh(body: list[ast.stmt], name: str) -> bool:
    match [each for each in body if name in names_in(each)]:
        case [ast.Assign([ast.Name(target)], value), *_]:
            return target == name and name not in names_in(value)
        case [ast.If(test, first, second), *_]:
            return name not in names_in(test) and _sets_afresh(first, name) and _sets_afresh(second, name)
    return False


def _is_only_the_item(block: Block, loop: ast.For, first: ast.stmt, name: str) -> bool:
    """Whether it may be meant to keep the last item, as `last = item` is unless it started as a total does."""
    if not isinstance(first, ast.Assign) or not names_in(first.value) & names_in(loop.target):
        return False
    earlier = [each.value for each in block.assignments(name) if each.lineno < loop.lineno]
    return not any(is_fixed(each) and getattr(each, "value", 0) is not None for each in earlier)
