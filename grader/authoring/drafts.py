"""A first task for each part of a solution, from trying it out in the sandbox."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from random import Random

from grader.authoring.shapes import Bounds, Shape, sample, strategy
from grader.authoring.solution import Parameter, Solution
from grader.judge.judgement import changed
from grader.judge.show import show
from grader.key.neighbours import arguments_of
from grader.key.pool import Pool, constants_in
from grader.model.literals import write_literal
from grader.model.observation import Ending, Outcome
from grader.model.spec import Case, CaseKind, Generate, Limits, Stated
from grader.model.values import Kind, Node, Value
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Program, Step

_LIMITS = Limits(seconds=0.1, wall_seconds=2)
_MOST_GUESSES = 60
_MOST_OVERRUNS = 12
_WRITTEN = 5
_MOST_GENERATORS = 3
_MODEST = Bounds(1, 9, 1)
_TYPED = (
    ("7", "3", "5", "2", "4", "6"),
    ("2", "10", "1", "8", "3", "9"),
    ("-4", "5", "-1", "2", "-3", "1"),
    ("0", "1", "0", "2", "0", "3"),
    ("Ada", "12", "3", "4", "5", "6"),
)
_MODES = {CaseKind.CALL: Mode.CALL, CaseKind.CODE: Mode.CODE, CaseKind.PROGRAM: Mode.PROGRAM}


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


class Bench:
    """Runs cases on the solution. After many overruns it stops, so that a solution that hangs costs little."""

    def __init__(self, solution: Solution, sandbox: Sandbox, name: str) -> None:
        self.solution, self.name = solution, name
        self._sandbox = sandbox
        self._overruns = 0

    def run(self, cases: Sequence[Case]) -> list[Outcome]:
        if self._overruns >= _MOST_OVERRUNS:
            return [Outcome(Ending.TIMEOUT)] * len(cases)
        steps = [
            Step(_MODES[case.kind], case.source, _LIMITS, self.name, input=case.input, files=self.solution.files)
            for case in cases
        ]
        outcomes = [each.outcome for each in self._sandbox.observe(Program(self.solution.source), steps)]
        self._overruns += any(each.limit for each in outcomes)
        return outcomes

    def copes(self, outcome: Outcome) -> bool:
        if outcome.ending is Ending.RAISED and outcome.error:
            return outcome.error.types[0] in self.solution.exceptions(self.name)
        return _ends_well(outcome)

    def usable(self, cases: Sequence[Case]) -> list[tuple[Case, Outcome]]:
        """Those that the solution copes with, with `raises` where it raises on purpose."""
        return [
            (replace(case, stated=Stated(raises=outcome.error.types[0])) if outcome.error else case, outcome)
            for case, outcome in zip(cases, self.run(cases), strict=True)
            if self.copes(outcome)
        ]

    def typed_lines(self) -> list[list[tuple[str, ...]]]:
        """Groups of lines to type, each from short to long. A sentinel may be needed to end a loop."""
        if not self.solution.reads_input(self.name):
            return [[()]]
        words = self.solution.sought_words(self.name)
        groups = [[lines[:count] for count in range(1, len(lines) + 1)] for lines in _TYPED]
        groups += [[(*_TYPED[0][:count], word) for count in (2, 1, 0)] for word in (*words, "0", "-1", "")]
        return groups + [[(word, *_TYPED[0][:count]) for count in (0, 1, 2)] for word in words]


def _ends_well(outcome: Outcome) -> bool:
    ended = outcome.ending is Ending.RETURNED or (outcome.ending is Ending.EXITED and not outcome.exit_code)
    return ended and " at 0x" not in outcome.printed


def _behaviour(outcome: Outcome) -> str:
    return f"{outcome.ending} {show(outcome.value)} {outcome.printed} {_changed(outcome)}"


def _call(callee: str, parameters: Sequence[Parameter], arguments: Sequence[str]) -> str:
    pairs = zip(parameters, arguments, strict=True)
    return f"{callee}({', '.join(f'{each.name}={text}' if each.by_keyword else text for each, text in pairs)})"


def _samples(shapes: Sequence[Shape], bounds: Bounds, lengths: Sequence[int]) -> list[str]:
    random = Random(1)
    try:
        return [write_literal(tuple(sample(shape, bounds, random, length) for shape in shapes)) for length in lengths]
    except (TypeError, ValueError):
        return []  # A set of lists, say.


def _calls(callee: str, parameters: Sequence[Parameter], literals: Sequence[str]) -> list[str]:
    return [_call(callee, parameters, list(map(write_literal, arguments_of(each)))) for each in literals]


def _guesses(parameters: Sequence[Parameter]) -> Iterator[tuple[Shape, ...]]:
    """A shape for each parameter, the likeliest choices first."""
    ranks = islice(product(*(range(len(each.shapes)) for each in parameters)), 20_000)
    for chosen in sorted(ranks, key=lambda each: (sum(each), max(each, default=0)))[:_MOST_GUESSES]:
        yield tuple(each.shapes[rank] for each, rank in zip(parameters, chosen, strict=True))


def _best_guess(bench: Bench, parameters: Sequence[Parameter]) -> tuple[Shape, ...] | None:
    """The first on which the function works and its result varies, or else the one that comes nearest."""
    best, best_score = None, (0, False)
    words = bench.solution.sought_words(bench.name)
    for shapes in _guesses(parameters):
        literals = _samples(shapes, replace(_MODEST, words=words), (4, 3, 5, 2, 6, 4, 3, 5))
        lines = max(bench.typed_lines()[0], key=len)
        outcomes = bench.run(
            [Case("", CaseKind.CALL, each, lines) for each in _calls(bench.name, parameters, literals)]
        )
        good = [each for each in outcomes if _ends_well(each)]
        varies = len({_behaviour(each) for each in good}) > 1 or any(map(_changed, good))
        if (score := (min(len(good), 3), varies)) > best_score:
            best, best_score = shapes, score
        if score == (3, True):
            break
    return best


def draft_function(bench: Bench, function: ast.FunctionDef) -> Draft:
    parameters = bench.solution.parameters(function)
    draft = Draft(
        function.name, function.name, is_hinted=bool(parameters) and all(each.is_hinted for each in parameters)
    )
    ran = bench.usable(bench.solution.examples(function.name))
    shapes = _best_guess(bench, parameters) if parameters else ()
    draft.cases = [case for case, _ in ran]
    if shapes is not None and bench.solution.reads_input(function.name):
        [source] = _calls(function.name, parameters, _samples(shapes, _MODEST, [3]))
        ran += (typed := _with_typed_lines(bench, Case("", CaseKind.CALL, source)))
        draft.cases += [case for case, _ in typed]
    elif shapes is not None:
        ran += _add_samples(bench, draft, parameters, shapes)
    _guess_contracts(draft, function, [outcome for _, outcome in ran])
    if any(getattr(node, "id", "") in ("random", "randint", "shuffle") for node in bench.solution.nodes(bench.name)):
        draft.comments.append("It draws random numbers. Add `check`, or only the very same draws will pass.")
    return draft


def _add_samples(
    bench: Bench, draft: Draft, parameters: Sequence[Parameter], shapes: Sequence[Shape]
) -> list[tuple[Case, Outcome]]:
    """Written cases from the widest bounds that the function copes with, and a generator for each such bounds."""
    usable: dict[str, tuple[Case, Outcome]] = {}
    for bounds in _bounds(bench):
        literals = list(dict.fromkeys(_samples(shapes, bounds, [0, 1, 1, *[2, 3, 4, 5] * 6])))
        sources = dict(zip(_calls(draft.id, parameters, literals), literals, strict=True))
        cases = [Case("", CaseKind.CALL, source) for source in sources]
        # The first is the edge, where a function is likeliest to hang.
        ran = bench.usable(cases) if bench.usable(cases[:1]) or bounds.least > 0 else []
        if not draft.generators and ran:
            usable = {sources[case.source]: (case, outcome) for case, outcome in ran}
        if parameters and ran and len(ran) == len(cases):
            draft.generators += [
                _generator(bench, parameters, shapes, replace(bounds, ragged=ragged)) for ragged in (True, False)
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
    pool = Pool([], 0)
    pool.add(list(usable), [(result if few else "", []) for result in results])
    return pool.choose(_WRITTEN, 0)[0]


def _bounds(bench: Bench) -> list[Bounds]:
    code = [ast.unparse(node) for node in bench.solution.nodes(bench.name) if isinstance(node, ast.Compare)]
    limits = [each for each in constants_in(code) if isinstance(each, int | float) and each <= 10_000]
    most = max([20, *(int(each) + 10 for each in limits)])
    words = bench.solution.sought_words(bench.name)
    edges = ((-20, most, 0), (-20, most, 1), (0, most, 0), (0, most, 1), (1, most, 1), (1, 9, 1))
    return [Bounds(*each, words) for each in edges]


def _generator(bench: Bench, parameters: Sequence[Parameter], shapes: Sequence[Shape], bounds: Bounds) -> Case:
    names = [each.name for each in parameters]
    strategies = tuple((name, strategy(shape, bounds)) for name, shape in zip(names, shapes, strict=True))
    template = _call(bench.name, parameters, names) if any(each.by_keyword for each in parameters) else ""
    raised = sorted(each for each in bench.solution.exceptions(bench.name) if each.isidentifier() and each[0].isupper())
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


def _with_typed_lines(bench: Bench, case: Case) -> list[tuple[Case, Outcome]]:
    found: dict[str, tuple[Case, Outcome]] = {}
    for group in bench.typed_lines():
        for each, outcome in bench.usable([replace(case, input=lines) for lines in group])[:1]:
            found.setdefault(_behaviour(outcome), (each, outcome))
    return list(found.values())[:_WRITTEN]


def draft_program(bench: Bench) -> Draft:
    ran = _with_typed_lines(bench, Case("", CaseKind.PROGRAM))
    return Draft("program", cases=[case for case, outcome in ran if outcome.printed.strip()])


def draft_class(bench: Bench, definition: ast.ClassDef) -> Draft:
    """Its doctests, and scripts that make an object and call each public method twice."""
    cases = [case for case in bench.solution.examples(definition.name) if case.kind is CaseKind.CODE]
    cases += [Case("", CaseKind.CODE, script) for turn in (0, 1) if (script := _script(bench, definition, turn))]
    usable = {case.source: case for case, outcome in bench.usable(cases) if outcome.printed.strip()}
    return Draft(definition.name, cases=list(usable.values()))


def _script(bench: Bench, definition: ast.ClassDef, turn: int) -> str:
    methods = {each.name: each for each in definition.body if isinstance(each, ast.FunctionDef)}
    parameters = bench.solution.parameters(methods.get("__init__") or _fields(definition), is_method=True)
    script = _extended(bench, "", f"item = {definition.name}", parameters, turn)
    public = [each for name, each in methods.items() if not name.startswith("_")]
    for index, method in enumerate(public * 2 if script else []):
        decorators = set(map(ast.unparse, method.decorator_list))
        if "property" in decorators or any(each.endswith(".setter") for each in decorators):
            script = _extended(bench, script, f"item.{method.name}", None, 0) or script
        else:
            parameters = bench.solution.parameters(method, is_method="staticmethod" not in decorators)
            script = _extended(bench, script, f"item.{method.name}", parameters, turn + 2 * index + 2) or script
    for name, line in (("__str__", "str(item)"), ("__len__", "len(item)")):
        if script and name in methods:
            script = _extended(bench, script, line, None, 0) or script
    return script


def _fields(definition: ast.ClassDef) -> ast.FunctionDef:
    """The `__init__` that a dataclass is given."""
    fields = [ast.unparse(each) for each in definition.body if isinstance(each, ast.AnnAssign) and not each.value]
    [function] = ast.parse(f"def __init__(self, {', '.join(fields if definition.decorator_list else [])}): pass").body
    assert isinstance(function, ast.FunctionDef)
    return function


def _extended(bench: Bench, script: str, callee: str, parameters: Sequence[Parameter] | None, turn: int) -> str:
    """The script with one more line, which prints the call's result if it has one; empty if no guess works."""
    lines = [callee]
    if parameters is not None:
        literals = [
            each for shapes in _guesses(parameters) for each in _samples(shapes, _MODEST, [3] * (turn + 1))[-1:]
        ]
        lines = _calls(callee, parameters, literals[:20])
    for case, outcome in bench.usable([Case("", CaseKind.CODE, script + line) for line in lines]):
        line = case.source.removeprefix(script)
        if not outcome.error:
            shown = outcome.value is not None and not (
                isinstance(outcome.value, Node) and outcome.value.kind in (Kind.OBJECT, Kind.ITERATOR)
            )
            return f"{script}print({line})\n" if shown else f"{script}{line}\n"
    return ""
