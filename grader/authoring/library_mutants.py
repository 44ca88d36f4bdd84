"""Mistakes that students make in programs, data frames, plots and turtle drawings, and changes that are none."""

import ast
import copy
from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.formats.splicing import Change, but
from grader.model.spec import Case

_OTHER_METHOD = {
    "aggregate": {"mean": "median", "median": "mean", "sum": "count", "count": "sum", "std": "var", "nunique": "count"}
    | {"min": "max", "max": "min", "idxmin": "idxmax", "idxmax": "idxmin", "size": "count"},
    "rows": {"head": "tail", "tail": "head", "nlargest": "nsmallest", "nsmallest": "nlargest", "isna": "notna"},
    "angle": {"left": "right", "right": "left", "lt": "rt", "rt": "lt"},
    "kind of plot": {
        "plot": "scatter",
        "scatter": "plot",
        "bar": "plot",
        "xlabel": "ylabel",
        "set_xlabel": "set_ylabel",
    },
}
_CHAINED = frozenset(
    """dropna fillna sort_values sort_index reset_index set_index drop_duplicates drop rename head tail query round
    astype abs cumsum replace clip""".split()  # noqa: SIM905
)
_DROPPED = {
    **dict.fromkeys(("title", "xlabel", "ylabel", "legend", "set_title", "set_xlabel", "set_ylabel"), "dropped label"),
    **dict.fromkeys(("plot", "scatter", "bar", "barh", "hist", "pie", "boxplot", "errorbar"), "dropped series"),
    **dict.fromkeys(("forward", "fd", "backward", "back", "goto", "circle", "dot", "end_fill"), "dropped stroke"),
}
_MEASURED = {
    **dict.fromkeys(("left", "right", "lt", "rt", "setheading", "seth"), "angle"),
    **dict.fromkeys(("forward", "fd", "backward", "back", "circle"), "length"),
}
# Calls and keywords that only set up a window, or a look that is not compared.
_DISPLAY = frozenset(
    """show tight_layout figure close grid use speed done mainloop exitonclick hideturtle showturtle tracer update
    delay bye shape setup""".split()  # noqa: SIM905
)
_LOOKS = frozenset({"figsize", "dpi", "fontsize", "alpha", "rotation", "loc", "linestyle", "marker", "font"})
_COLOURS = frozenset({"color", "colors", "c", "edgecolor", "facecolor"})
_SIZES = frozenset({"linewidth", "lw", "s", "markersize", "width"})


def library_changes(node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Expr(ast.Call() as call) if _called(call) in _DROPPED:
            yield node, ast.Pass(), _DROPPED[_called(call)]
        case ast.Call():
            yield from ((node, new, kind) for new, kind in (*_call_changes(node), *_keyword_changes(node)))
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as op, right):
            yield node, but(node, op=ast.BitOr() if isinstance(op, ast.BitAnd) else ast.BitAnd()), "operator"
            yield from ((node, side, "dropped condition") for side in (left, right))
        case ast.UnaryOp(ast.Invert(), operand):
            yield node, operand, "operator"
        case ast.While(test, body, []) if any(map(_reads, body)) and not any(map(_jumps, body)):
            yield node, ast.unparse(ast.If(test, body, [])), "asks only once"
    for text in (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.JoinedStr)):
        yield from ((text, new, "format") for new in _formats(text))


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _reads(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Call) and _called(each) == "input" for each in ast.walk(node))


def _jumps(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Break | ast.Continue) for each in ast.walk(node))


def _call_changes(call: ast.Call) -> Iterator[tuple[ast.AST, str]]:
    name = _called(call)
    for kind, others in _OTHER_METHOD.items():
        if name in others and (isinstance(call.func, ast.Attribute) or kind == "angle"):
            field = "attr" if isinstance(call.func, ast.Attribute) else "id"
            yield but(call, func=but(call.func, **{field: others[name]})), kind
    if name in _CHAINED and isinstance(call.func, ast.Attribute):
        yield call.func.value, "dropped call"
    if name in _MEASURED and call.args:
        yield but(call, args=[ast.BinOp(call.args[0], ast.Div(), ast.Constant(2)), *call.args[1:]]), _MEASURED[name]
    if name in ("plot", "scatter") and call.args[1:]:
        yield but(call, args=[call.args[1], call.args[0], *call.args[2:]]), "swapped axes"
    if name == "float" and any(map(_reads, call.args)):
        yield but(call, func=ast.Name("int")), "conversion"


def _keyword_changes(call: ast.Call) -> Iterator[tuple[ast.AST, str]]:
    given = {each.arg for each in call.keywords}
    if _called(call) in ("sort_values", "sort_index") and "ascending" not in given:
        yield but(call, keywords=[*call.keywords, ast.keyword("ascending", ast.Constant(False))]), "order"
    for name, kind in (("ascending", "order"), ("label", "dropped label"), ("how", "join"), ("bins", "bins")):
        if name in given:
            yield but(call, keywords=[each for each in call.keywords if each.arg != name]), kind


def _formats(text: ast.JoinedStr) -> Iterator[ast.JoinedStr]:
    """The f-string without each of its formats, such as `:.2f`."""
    for at, part in enumerate(text.values):
        if isinstance(part, ast.FormattedValue) and part.format_spec:
            changed = copy.copy(text)
            changed.values = [*text.values[:at], ast.FormattedValue(part.value, -1, None), *text.values[at + 1 :]]
            yield changed


def free_parts(tree: ast.Module, cases: Sequence[Case]) -> set[ast.AST]:
    """The parts of a reference that these cases leave to the student, so that no change to one is a fault."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    free: list[ast.AST] = []
    if all(case.compare.prompts == "ignored" or _leaves_words_free(case) for case in cases):
        free += [*(each for call in calls if _called(call) == "input" for each in call.args), *_printed_prompts(tree)]
    if all(map(_leaves_words_free, cases)):
        sought = any(case.stated.matches or case.stated.never_matches for case in cases)
        printed = [each for call in calls if _called(call) == "print" for each in ast.walk(call)]
        free += [it for it in printed if isinstance(it, ast.Constant) and isinstance(it.value, str)] * (not sought)
    if any(case.draws for case in cases):
        looks = _LOOKS | (_COLOURS if all(case.compare.colour != "compared" for case in cases) else frozenset())
        looks |= _SIZES if all(case.compare.size != "compared" for case in cases) else frozenset()
        free += [each for call in calls for each in call.keywords if each.arg in looks]
        statements = (node for node in ast.walk(tree) if isinstance(node, ast.Expr))
        free += [it for it in statements if isinstance(it.value, ast.Call) and _called(it.value) in _DISPLAY]
    return {node for part in free for node in ast.walk(part)}


def _leaves_words_free(case: Case) -> bool:
    return case.compare.text in ("numbers", "ignored") or bool(case.stated.matches or case.stated.never_matches)


def _printed_prompts(tree: ast.Module) -> Iterator[ast.stmt]:
    """Each `print` that leaves its line unfinished for the read after it."""
    blocks = (getattr(node, name, None) for node in ast.walk(tree) for name in ("body", "orelse"))
    for one, following in (pair for block in blocks if isinstance(block, list) for pair in pairwise(block)):
        match one:
            case ast.Expr(ast.Call(ast.Name("print"), _, keywords)) if _reads(following):
                yield from [one] * any(each.arg == "end" for each in keywords)
