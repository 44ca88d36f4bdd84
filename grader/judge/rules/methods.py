"""Which methods of a student's classes the reached code can call."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from grader.judge.rules.classes import Objects, class_of_self, is_class, member_names, members
from grader.judge.rules.graph import START, Use
from grader.judge.rules.names import Code, Names
from grader.judge.rules.operations import Operation, builtin_operations, library_operations, operations
from grader.judge.rules.scopes import FUNCTIONS
from grader.judge.rules.trail import Site, Trail
from grader.judge.rules.vocabulary import BUILT_IN_METHODS, Spelling

_ANY_MEMBER = "*"


@dataclass(frozen=True)
class _Member:
    """Stands for the members of one name in every class, where the object's class is unknown."""

    name: str
    assigns: bool = False


class Methods:
    def __init__(self, names: Names, objects: Objects, trail: Trail) -> None:
        self.classes: set[Code] = set()
        self.asked_for: set[str] = set()
        """The attributes that the cases use."""
        self._names, self._objects, self._trail = names, objects, trail
        self._offered: dict[_Member, dict[Code, Code]] = defaultdict(dict)
        """Each member of a class that has been met, with its class."""
        self._wanted: set[_Member] = set()
        self._wanted_by_cases: set[_Member] = set()
        self._overridable: list[tuple[Site, Operation, Code, Code]] = []
        self._fields: set[str] = set()

    def meet(self, code: Code) -> None:
        """Takes note of a class whose objects may turn up."""
        for each in (each for each in self._objects.lineage(code) if each not in self.classes):
            self.classes.add(each)
            self._fields.update(each.module.fields)
            for member in (_Member(name, assigns) for name in member_names(each) for assigns in (False, True)):
                for found in members(each, member.name, member.assigns):
                    self._offered[member][found] = each
                    if member in self._wanted or _Member(_ANY_MEMBER) in self._wanted:
                        self._trail.add(found)

    def open_to_others(self, code: Code) -> None:
        """Reaches all of a class's methods, since code that we can't read may call any of them."""
        self._trail.add(*self._objects.all_members(code))

    def operations_at(self, site: Site) -> Iterable[Operation]:
        """What the node does to objects, itself or as a built-in or library function."""
        is_construction = isinstance(site.node, ast.Call) and any(
            isinstance(each, Code) and is_class(each) for each in self._names.meanings(site.module, site.node.func)
        )
        yield from () if is_construction else operations(site.node)
        if isinstance(site.node, ast.Name | ast.Attribute) and site.node not in self._trail.only_named:
            for name in (each for each in self._names.meanings(site.module, site.node) if isinstance(each, str)):
                call = self._trail.calls.get(site.node)
                yield from builtin_operations(name, call) if hasattr(builtins, name) else library_operations()

    def operate(self, site: Site) -> None:
        """Reaches the methods that this node may call."""
        for operation in self.operations_at(site):
            match operation.operand:
                case ast.Call(ast.Name("super")):
                    self._operate_on_bases(site, operation)
                case operand if operand and (classes := self._objects.classes_of(site.module, operand)) is not None:
                    for code in classes:
                        self._operate_on(site, operation, code, bool(class_of_self(site.module, operand)))
                case _:
                    self._operate_on_unknown(site, operation)
        if isinstance(site.node, ast.Call):
            self._hand_over(site, site.node)

    def settle_members(self) -> None:
        """Adds the steps that had to wait until it was known which classes share or override a method."""
        overridden = {
            (base, name)
            for code in self.classes
            for base in self._objects.lineage(code)[1:]
            for name in member_names(code)
        }
        for site, operation, code, member in self._overridable:
            if not any((code, name) in overridden for name in operation.methods):
                self._trail.step(site, member, True)
        for wanted in (each for each in self._offered if each in self._wanted):
            offer = self._offered[wanted]
            is_alone = len(set(offer.values())) == 1
            for member, code in offer.items():
                certain = (is_alone and code in self._trail.parts) or wanted in self._wanted_by_cases
                self._trail.graph.add_step(wanted, member, certain)
                if isinstance(member.node, FUNCTIONS):
                    self._trail.graph.add_call(wanted, wanted, member, Use(member.module.source, 0, certain))

    def settle_attributes(self, attributes: list[tuple[Site, str, ast.expr]]) -> None:
        """Whether each `x.name` is a method of the student's own, or something from outside."""
        for site, name, receiver in attributes:
            offer = self._offered.get(_Member(name), {})
            classes = self._objects.classes_of(site.module, receiver) if offer or name in self._fields else frozenset()
            if any(isinstance(each, Code) for each in self._names.meanings(site.module, site.node)):
                continue
            if classes is None:
                self._trail.note(site.part, Spelling.ATTRIBUTE, name, site.use.only_if(False))
                certain = len(offer) == 1 and name not in BUILT_IN_METHODS
                for spelling in (each for member in list(offer)[:20] for each in self._names.spellings(member)):
                    self._trail.note(site.part, Spelling.OWN, spelling, site.use.only_if(certain))
            elif not any(self._objects.lookup(code, [name]) for code in classes):
                certain = not classes or name not in self._fields
                self._trail.note(site.part, Spelling.ATTRIBUTE, name, site.use.only_if(certain))
            elif name in self.asked_for or not class_of_self(site.module, receiver):
                # The student's own `pop` may be the very one that a rule's `.pop` means.
                self._trail.note(site.part, Spelling.ATTRIBUTE, name, site.use.only_if(False))

    def _operate_on_bases(self, site: Site, operation: Operation) -> None:
        owner = site.module.enclosing(site.node, ast.ClassDef)
        bases = self._objects.lineage(Code(site.module, owner))[1:] if owner else []
        found = [member for base in bases for member in members(base, operation.methods[0], operation.assigns)]
        for member in found:
            self._trail.step(site, member, member is found[0])

    def _operate_on(self, site: Site, operation: Operation, code: Code, on_self: bool) -> None:
        for member in self._objects.lookup(code, operation.methods, operation.assigns):
            self._trail.step(site, member, not on_self)
            if on_self:
                self._overridable.append((site, operation, code, member))
        if on_self:  # It may be an object of a subclass.
            self._operate_on_unknown(site, operation, certain=not self._objects.lookup(code, operation.methods))

    def _operate_on_unknown(self, site: Site, operation: Operation, certain: bool = True) -> None:
        by_a_case = site.part is START and operation.spelt
        for name in operation.methods:
            member = _Member(name, operation.assigns)
            sure = certain and operation.spelt and name not in BUILT_IN_METHODS
            self._trail.graph.add_step(site.part, member, sure or by_a_case)
            self._trail.note_call(site, member, sure)
            self._want(member)
            if by_a_case:
                self._wanted_by_cases.add(member)

    def _want(self, member: _Member) -> None:
        if member not in self._wanted:
            self._wanted.add(member)
            offers = list(self._offered.values()) if member.name == _ANY_MEMBER else [self._offered.get(member, {})]
            self._trail.add(*(found for offer in offers for found in offer))

    def _hand_over(self, site: Site, call: ast.Call) -> None:
        """Reaches every method of an object that is passed to a library, or to a helper from the spec."""
        outside = [each for each in self._names.meanings(site.module, call.func) if isinstance(each, str)]
        if "getattr" in outside and call.args[1:] and not isinstance(call.args[1], ast.Constant):
            self._want(_Member(_ANY_MEMBER))
        elif any(not hasattr(builtins, name) for name in outside):
            for argument in (*call.args, *(each.value for each in call.keywords)):
                for code in self._objects.classes_of(site.module, argument) or ():
                    self.open_to_others(code)
