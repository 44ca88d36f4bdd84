"""A first task for a solution's function or program, from what it is seen to do."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.authoring.shapes import Bounds, InputShape, strategy
from grader.authoring.solution import Parameter
from grader.authoring.solution_runs import MODEST, SolutionRunner, call_text, call_texts, ends_well, guesses, samples
from grader.inputs.choosing import InputPool, constants_in
from grader.judge.comparers import changed
from grader.judge.show import show
from grader.model.observation import Outcome
from grader.model.spec import Case, CaseKind, Generate
from grader.model.values import Kind, Node, Value

_WRITTEN = 5
_MOST_GENERATORS = 3


@dataclass
class Draft:
    id: str
    function: str = ""
    cases: list[Case] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)
    generators: list[Case] = field(default_factory=list)
    """Generated cases, widest first, of which the first that the solution copes with is used."""
    is_hinted: bool = False
    """The generators' types come from type hints. If they don't, they are only offered in a comment."""
    comments: list[str] = field(default_factory=list)


def _behaviour(outcome: Outcome) -> str:
    return f"{outcome.ending} {show(outcome.value)} {outcome.printed} {_changed(outcome)}"


def _best_guess(runner: SolutionRunner, parameters: Sequence[Parameter]) -> tuple[InputShape, ...] | None:
    """The first shapes on which the function works and its result varies, or else those that come nearest."""
    best, best_score = None, (0, False)
    words = runner.solution.sought_words(runner.name)
    for shapes in guesses(parameters):
        literals = samples(shapes, replace(MODEST, words=words), (4, 3, 5, 2, 6, 4, 3, 5))
        lines = max(runner.typed_lines()[0], key=len)
        outcomes = runner.run(
            [Case("", CaseKind.CALL, each, lines) for each in call_texts(runner.name, parameters, literals)]
        )
        good = [each for each in outcomes if ends_well(each)]
        varies = len({_behaviour(each) for each in good}) > 1 or any(map(_changed, good))
        if (score := (min(len(good), 3), varies)) > best_score:
            best, best_score = shapes, score
        if score == (3, True):
            break
    return best


def draft_function(runner: SolutionRunner, function: ast.FunctionDef) -> Draft:
    parameters = runner.solution.parameters(function)
    draft = Draft(
        function.name, function.name, is_hinted=bool(parameters) and all(each.is_hinted for each in parameters)
    )
    ran = runner.usable(runner.solution.examples(function.name))
    shapes = _best_guess(runner, parameters) if parameters else ()
    draft.cases = [case for case, _ in ran]
    if shapes is not None and runner.solution.reads_input(function.name):
        [source] = call_texts(function.name, parameters, samples(shapes, MODEST, [3]))
        ran += (typed := _with_typed_lines(runner, Case("", CaseKind.CALL, source)))
        draft.cases += [case for case, _ in typed]
    elif shapes is not None:
        ran += _add_samples(runner, draft, parameters, shapes)
    _guess_contracts(draft, function, [outcome for _, outcome in ran])
    if any(getattr(node, "id", "") in ("random", "randint", "shuffle") for node in runner.solution.nodes(runner.name)):
        draft.comments.append("It draws random numbers. Add `check`, or only the very same draws will pass.")
    return draft


def _add_samples(
    runner: SolutionRunner, draft: Draft, parameters: Sequence[Parameter], shapes: Sequence[InputShape]
) -> list[tuple[Case, Outcome]]:
    """Written cases from the widest bounds that the function copes with, and a generator for each such bounds."""
    usable: dict[str, tuple[Case, Outcome]] = {}
    for bounds in _bounds(runner):
        literals = list(dict.fromkeys(samples(shapes, bounds, [0, 1, 1, *[2, 3, 4, 5] * 6])))
        sources = dict(zip(call_texts(draft.id, parameters, literals), literals, strict=True))
        cases = [Case("", CaseKind.CALL, source) for source in sources]
        # The first is the edge, where a function is likeliest to hang.
        ran = runner.usable(cases) if runner.usable(cases[:1]) or bounds.least > 0 else []
        if not draft.generators and ran:
            usable = {sources[case.source]: (case, outcome) for case, outcome in ran}
        if parameters and ran and len(ran) == len(cases):
            draft.generators += [
                _generator(runner, parameters, shapes, replace(bounds, ragged=ragged)) for ragged in (True, False)
            ]
        if len(set(draft.generators)) >= _MOST_GENERATORS:
            break
    known = {case.source for case in draft.cases}
    fresh = [usable[each][0] for each in _varied(usable) if usable[each][0].source not in known]
    draft.cases += fresh[: max(2, _WRITTEN - len(known))]
    if draft.cases[2:]:
        draft.cases[-1] = replace(draft.cases[-1], hidden=draft.cases[-1].source not in known)
    return list(usable.values())


def _varied(usable: dict[str, tuple[Case, Outcome]]) -> list[str]:
    """A few of the inputs, with as many different results as can be had."""
    if len(usable) <= 1:
        return list(usable)
    results = [_behaviour(outcome) for _, outcome in usable.values()]
    few = len(set(results)) <= 2 * _WRITTEN
    pool = InputPool([], 0)
    pool.add(list(usable), [(result if few else "", []) for result in results])
    return pool.choose(_WRITTEN, 0)[0]


def _bounds(runner: SolutionRunner) -> list[Bounds]:
    code = [ast.unparse(node) for node in runner.solution.nodes(runner.name) if isinstance(node, ast.Compare)]
    limits = [each for each in constants_in(code) if isinstance(each, int | float) and each <= 10_000]
    most = max([20, *(int(each) + 10 for each in limits)])
    words = runner.solution.sought_words(runner.name)
    edges = ((-20, most, 0), (-20, most, 1), (0, most, 0), (0, most, 1), (1, most, 1), (1, 9, 1))
    return [Bounds(*each, words) for each in edges]


def _generator(
    runner: SolutionRunner, parameters: Sequence[Parameter], shapes: Sequence[InputShape], bounds: Bounds
) -> Case:
    names = [each.name for each in parameters]
    strategies = tuple((name, strategy(shape, bounds)) for name, shape in zip(names, shapes, strict=True))
    template = call_text(runner.name, parameters, names) if any(each.by_keyword for each in parameters) else ""
    raised = sorted(
        each for each in runner.solution.exceptions(runner.name) if each.isidentifier() and each[0].isupper()
    )
    return Case("generated", CaseKind.GENERATE, template, generate=Generate(strategies, may_raise=tuple(raised)))


def _guess_contracts(draft: Draft, function: ast.FunctionDef, outcomes: Sequence[Outcome]) -> None:
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    altered = {key for outcome in outcomes for key in _changed(outcome)}
    for call in (call for outcome in outcomes for call in outcome.calls):
        for each in call.arguments:
            name = each.key if isinstance(each.key, str) else names[each.key] if each.key < len(names) else ""
            if name and (each.key in altered or _is_mutable(each.before)):
                contract = "in_place" if each.key in altered else "unchanged"
                draft.arguments[name] = min(contract, draft.arguments.get(name, contract))
    if altered and any(call.result is not None for outcome in outcomes for call in outcome.calls):
        draft.comments.append("It changes an argument and also returns a value. If students need not, use `free`.")


def _changed(outcome: Outcome) -> list[int | str]:
    return [each.key for call in outcome.calls for each in call.arguments if changed(each)]


def _is_mutable(value: Value) -> bool:
    if isinstance(value, Node) and value.kind is Kind.TUPLE:
        return any(map(_is_mutable, value.items))
    return isinstance(value, Node) and value.kind in (Kind.LIST, Kind.DICT, Kind.SET)


def _with_typed_lines(runner: SolutionRunner, case: Case) -> list[tuple[Case, Outcome]]:
    found: dict[str, tuple[Case, Outcome]] = {}
    for group in runner.typed_lines():
        for each, outcome in runner.usable([replace(case, input=lines) for lines in group])[:1]:
            found.setdefault(_behaviour(outcome), (each, outcome))
    return list(found.values())[:_WRITTEN]


def draft_program(runner: SolutionRunner) -> Draft:
    ran = _with_typed_lines(runner, Case("", CaseKind.PROGRAM))
    return Draft("program", cases=[case for case, outcome in ran if outcome.printed.strip()])
