"""Everything that a task's code uses, itself or through the helpers and methods that it reaches."""

import ast
from collections.abc import Callable, Hashable, Iterable

from grader.judge.rules.classes import Objects, class_of_self, is_class
from grader.judge.rules.graph import START, Use
from grader.judge.rules.methods import Methods
from grader.judge.rules.names import Code, Names
from grader.judge.rules.scopes import COMPREHENSIONS, Module, imported_names, own_nodes
from grader.judge.rules.trail import Site, Trail
from grader.judge.rules.vocabulary import BUILT_IN_METHODS, Spelling, Used

_CONSTRUCTS: dict[type, tuple[str, ...]] = {
    ast.For: ("for", "loop"),
    ast.AsyncFor: ("for", "loop"),
    ast.While: ("while", "loop"),
    ast.Global: ("global",),
    **dict.fromkeys(COMPREHENSIONS, ("comprehension",)),
}
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


class Reach:
    def __init__(self, names: Names) -> None:
        self._names, self._trail = names, Trail(names)
        self.objects = Objects(names)
        self.methods = Methods(names, self.objects, self._trail)
        self._operating: list[Site] = []
        self._attributes: list[tuple[Site, str, ast.expr]] = []

    def enter(self, codes: Iterable[Code], certain: bool = True) -> None:
        """The task starts at each of these. A class is constructed."""
        for code in codes:
            self._trail.graph.add_step(START, code, certain)
            self._trail.add(code)
            if is_class(code):
                self.enter(self.objects.lookup_each(code, _CONSTRUCTORS), certain)

    def enter_name(self, main: Module, name: str) -> list[Code]:
        """The task starts at whatever the name stands for in the student's module."""
        meanings = self._names.meanings(main, ast.Name(name))
        for meaning in meanings:
            if isinstance(meaning, str):
                self._note_outside(main, meaning, Use(main.source, 0))
                self._trail.graph.add_step(START, main, True)
            elif not isinstance(meaning.node, ast.Module):
                self.enter([meaning])
        return [meaning for meaning in meanings if isinstance(meaning, Code)]

    def read_cases(self, cases: Module) -> None:
        """Takes note of the cases, without starting anything that they call."""
        self._names.cases = cases
        for node in cases.scope_of:
            self._trail.note_shape(node)
            if isinstance(node, ast.Attribute):
                self.methods.asked_for.add(node.attr)

    def uses(self, counts: Callable[[Use], bool] | None = None) -> dict[Used, list[Use]]:
        """Follows the code from where it was entered, and gives the places of each thing that it uses.

        With `counts`, only the uses that it accepts are given.
        """
        while self._trail.unread or (self.methods.classes and self._operating):
            if self._trail.unread:
                self._read(self._trail.unread.pop())
            else:
                self.methods.operate(self._operating.pop())
        self.methods.settle_members()
        self.methods.settle_attributes(self._attributes)
        return self._trail.uses(counts)

    def sure_parts(self) -> list[Code]:
        """The code that is certainly reached from where it was entered."""
        self.uses()
        return [part for part in self._trail.graph.surely_reached() if isinstance(part, Code)]

    def _read(self, part: Code) -> None:
        if is_class(part):
            self.methods.meet(part)
            if self.objects.has_foreign_base(part):
                self.methods.open_to_others(part)
        for node in own_nodes(part.node):
            self._visit(Site(part, part.module, node))

    def _visit(self, site: Site) -> None:
        node = site.node
        if isinstance(node, ast.Constant):
            return
        self._operating.append(site)
        self._trail.note_shape(node)
        for construct in _CONSTRUCTS.get(type(node), ()):
            self._trail.note(site.part, Spelling.CONSTRUCT, construct, site.use)
        match node:
            case ast.Name(name, ast.Load()):
                self._follow(site, name)
            case ast.Attribute(receiver, name, ast.Load()) | ast.Call(
                ast.Name("getattr"), [receiver, ast.Constant(str(name)), *_]
            ):
                self._attributes.append((site, name, receiver))
                self._follow(site, name)
            case ast.Call(ast.Name() | ast.Attribute(), [ast.Constant(str()), *_]):
                self._follow(site, "")  # It may be an import by name.
            case ast.Import() | ast.ImportFrom():
                for dotted in imported_names(node):
                    self._note_import(site.part, dotted, site.use)
            case ast.Lambda() if site.part is not START and site.part != Code(site.module, node):
                self._trail.step(site, Code(site.module, node), True)
            case ast.FunctionDef(decorator_list=[_, *_]) if site.part is not START and not _is_method(site):
                self._trail.add(Code(site.module, node))  # A decorator may keep it, and call it later.

    def _follow(self, site: Site, spelt: str) -> None:
        is_called = site.node in self._trail.calls
        if is_called and not (isinstance(site.node, ast.Attribute) and spelt in BUILT_IN_METHODS):
            self._trail.note(site.part, Spelling.CALLED, spelt, site.use.only_if(False))
        if is_called and (own := class_of_self(site.module, site.node)):
            self._construct(site, own, False)  # `cls(…)`
        for meaning in self._names.meanings(site.module, site.node):
            if isinstance(meaning, str):
                self._note_outside(site.part, meaning, site.use)
                continue
            if meaning.module is not site.module:
                self._note_import(site.part, self._names.module_name(meaning.module), site.use)
            if isinstance(meaning.node, ast.Module) or meaning.module is self._names.cases:
                continue
            self._trail.step(site, meaning, not site.module.is_reset(site.node))
            if isinstance(meaning.node, ast.Lambda):
                self._trail.note(site.part, Spelling.OWN, spelt, site.use)
            if is_class(meaning) and site.node not in self._trail.only_named:
                self._construct(site, meaning, is_called)

    def _construct(self, site: Site, code: Code, certain: bool) -> None:
        """Reaches a class's constructors. One that is only passed on may be a decorator, whose object is called."""
        for member in self.objects.lookup_each(code, _CONSTRUCTORS if certain else (*_CONSTRUCTORS, "__call__")):
            self._trail.step(site, member, certain)

    def _note_outside(self, part: Hashable, dotted: str, use: Use) -> None:
        self._trail.note(part, Spelling.OUTSIDE, dotted, use)
        self._trail.note(part, Spelling.LAST_NAME, dotted.rpartition(".")[2], use)
        self._note_import(part, dotted, use)

    def _note_import(self, part: Hashable, dotted: str, use: Use) -> None:
        parts = dotted.split(".", 10)
        for length in range(1, len(parts) + 1):
            self._trail.note(part, Spelling.IMPORT, ".".join(parts[:length]), use)


def _is_method(site: Site) -> bool:
    return isinstance(site.module.scope_of[site.node].node, ast.ClassDef)
