"""Which file answers each `file` of the spec.

In order: a person's word, the right name, a near name, the only file that defines the task's function. A file whose
name fits one `file` is never taken for another, and between two that differ nothing is guessed. A name counts only
if the file is an attempt: a starter gives way to a file that has the work.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.formats.text import names_of
from grader.intake.bundle_files import original_of
from grader.intake.candidates import Candidates
from grader.intake.items import Item, readable_name
from grader.intake.wanted import Wanted, is_test, looks_like_python, stem_of

_USE = "Choose at the marking desk, or with `use` in the overrides."


@dataclass
class Choice:
    chosen: dict[Wanted, Item] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)
    unanswered: list[Wanted] = field(default_factory=list)
    rivals: dict[Wanted, list[Item]] = field(default_factory=dict)
    """What could answer each wanted file that only a person can settle."""


class Chooser:
    """Chooses a file for each wanted one. With `own`, students check their own work, so there is nobody to ask."""

    def __init__(self, files: Candidates, *, own: bool = False) -> None:
        self._files, self._own = files, own
        self._choice = Choice()

    def choose(self, use: Sequence[str] = ()) -> Choice:
        wanted, chosen = self._files.wanted, self._choice.chosen
        unplaced = [text for text in use if not self._use(text, wanted if len(wanted) == 1 else [])]
        named = {want: self._by_name(want) for want in wanted if want not in chosen}
        for text in unplaced:
            if not self._use(text, [want for want, found in named.items() if len(found) != 1 and want not in chosen]):
                self._choice.review.append(self._unusable(text))
        for want, found in named.items():
            if found and want not in chosen:
                self._settle(want, found)
        self._by_contents([want for want, found in named.items() if not found and want not in chosen])
        self._note_side_copies()
        return self._choice

    def _note_side_copies(self) -> None:
        """Say so if a starter that an update put beside the work has been edited, and is not what is graded."""
        files, chosen = self._files, self._choice.chosen
        for copy in (item for item in files.items if original_of(item.name)):
            for graded in (chosen[want] for want in files.claimants(copy) if want in chosen):
                if files.identity(copy) != files.identity(graded):
                    self._choice.notes.append(
                        f'You have changed "{copy.name}", but only {graded.name} was checked. '
                        f"Move any work that you need into {graded.name}, and delete the other before you hand in."
                        if self._own
                        else f"{graded.name} was graded, not {copy.name}."
                    )

    def _use(self, text: str, open_ones: list[Wanted]) -> bool:
        """Take the file that a person named: for the task that they said, that its name says, or that is open."""
        found = files_named(text, self._files.items)
        if len(found) != 1:
            return False
        task_id, is_said, _ = text.partition("=")
        said = [it for it in self._files.wanted if is_said and any(task.id == task_id.strip() for task in it.tasks)]
        fitting = [want for want in open_ones if self._files.defines(found[0], want)] or open_ones
        if len(fitting) > 1 and not all(_asks_for_its_own(want, fitting) for want in fitting):
            fitting = []
        wants = said or self._files.claimants(found[0]) or fitting
        for want in wants:
            self._choice.chosen[want] = found[0]
            self._choice.notes.append(f"The staff chose {found[0].name} as your {want.pattern}.")
        return bool(wants)

    def _unusable(self, text: str) -> str:
        found = files_named(text, self._files.items)
        if len(found) == 1:
            return f"`use` names {text}, but not which task it answers. Write it as TASK={found[0].name}."
        there = names_of([item.name for item in found or self._files.items]) or "no files"
        return f"`use` names {text}, which is not one file of this hand-in. It has {there}."

    def _by_name(self, want: Wanted) -> list[Item]:
        """The differing attempts that could be the answer by their names."""
        files = self._files
        if len(files.items) == 1 and len(files.wanted) == 1 and want.is_named(files.items[0].name):
            return files.items
        exact, near = files.named(want)
        best, rivals = ([it for it in items if files.is_attempt(it, want)] for items in (exact, near))
        if not best:
            # One that only tries out the starter's functions is no answer either.
            starters = {stem_of(it.base) for it in exact if files.defines(it, want)}
            drivers = [it for it in rivals if starters & files.imported_by([it]) and not files.defines(it, want)]
            found = files.narrow(want, [it for it in rivals if it not in drivers])
        elif self._own:
            found = files.narrow(want, self._in_place(want, best))
        else:
            found = files.narrow(want, best + [it for it in rivals if _may_be_later(it, best[0], want)])
        if len(found) != 1:
            return found
        fuller = self._fuller_than(found[0], best + rivals, want)
        if fuller and not self._own:
            return found + fuller
        versions = [it for it in best + rivals if files.defines(it, want) or (not want.names and it.suffix == ".ipynb")]
        graded = files.identity(found[0])
        versions = [it for it in dict.fromkeys(versions + fuller) if not original_of(it.name)]
        if others := [it.name for it in versions if files.identity(it) != graded]:
            self._choice.notes.append(f"{found[0].name} was graded, not {names_of(others)}.")
        return found

    def _in_place(self, want: Wanted, items: list[Item]) -> list[Item]:
        """In a working folder, the files that lie just where the spec says, if any do. Otherwise all of them."""
        return [it for it in items if self._own and want.matches(it.name, whole=True)] or items

    def _fuller_than(self, item: Item, named: list[Item], want: Wanted) -> list[Item]:
        """The files that have work which this one lacks, and doesn't import."""
        files = self._files
        if files.is_unreadable(item) or files.is_finished(item, want):
            return []
        # A working folder holds other weeks' work too, and a spare program may be anything.
        spare = files.spare(self._choice.chosen.values()) if want.names and not self._own else []
        spare = [it for it in spare if looks_like_python(it.base)]
        helpers = files.imported_by([item]) - {stem_of(item.base)}
        others = [
            it for it in named + spare if stem_of(it.base) not in helpers and (want.is_tests or not is_test(it.base))
        ]
        # A notebook that writes a program goes on to try it out, perhaps at length.
        return [it for it in others if (want.names or it is not item.written_by) and files.outdoes(it, item, want)]

    def _by_contents(self, wants: list[Wanted]) -> None:
        """Choose by their code for the wanted files that no attempt is named for. Failing that, take the starter."""
        files = self._files
        named = {want: next(filter(None, files.named(want)), []) for want in wants}
        starters = {want: files.narrow(want, self._in_place(want, items)) for want, items in named.items()}
        found = {want: files.narrow(want, self._unnamed_answers(want, starters[want])) for want in wants}
        for want, items in found.items():
            rivals = [it for it in wants if found[it] == items]
            if not items and starters[want]:
                self._settle(want, starters[want])
            elif not items:
                self._choice.unanswered.append(want)
            elif len(items) > 1 or self._own or len(files.wanted) == 1 or _asks_for_its_own(want, rivals):
                self._settle(want, items)
            else:
                self._choice.rivals[want] = items
                patterns = " or ".join(rival.pattern for rival in rivals)
                self._choice.review.append(f"{items[0].name} could be {patterns}, and its name doesn't say. {_USE}")

    def _unnamed_answers(self, want: Wanted, starters: list[Item]) -> list[Item]:
        files, definers = self._files, self._spare_definers(want)
        if not starters:
            return definers or self._leftovers(want)
        if want.names or want.is_tests:
            has_stubs = any(files.defines(item, want) for item in starters)
            attempts = [item for item in definers if files.is_attempt(item, want) or not has_stubs]
            notebooks = (item for item in files.spare(self._choice.chosen.values()) if item.suffix == ".ipynb")
            return attempts or ([] if self._own else list(filter(files.is_unreadable, notebooks)))
        helpers = files.imported_by(item for item in starters if item.suffix != ".ipynb")
        left = [item for item in self._leftovers(want) if stem_of(item.base) not in helpers]
        return [item for item in left if item.written_by or not self._own]

    def _spare_definers(self, want: Wanted) -> list[Item]:
        files, chosen = self._files, self._choice.chosen.values()
        answers = set(map(files.identity, chosen))
        found = [item for item in files.spare(chosen) if files.defines(item, want) and files.is_work(item, want)]
        return [item for item in found if files.identity(item) not in answers]

    def _leftovers(self, want: Wanted) -> list[Item]:
        """What could be the answer though it has neither the name nor the function."""
        files, chosen = self._files, self._choice.chosen.values()
        if want.is_tests or (want.names and len(files.wanted) > 1):
            return []
        helpers = files.imported_by(chosen)
        left = [
            item
            for item in files.spare(chosen)
            if looks_like_python(item.base) and not is_test(item.base) and stem_of(item.base) not in helpers
            if files.is_work(item, want) and not any(files.defines(item, other) for other in files.wanted)
        ]
        # A working folder holds other weeks' programs too.
        if self._own and len(files.items) > 1 and (len(left) > 1 or len(files.wanted) > 1):
            return []
        return list(filter(files.is_unreadable, left)) if want.names and len(left) > 1 else left

    def _settle(self, want: Wanted, items: list[Item]) -> None:
        if len(items) > 1:
            self._choice.rivals[want] = items
            remedy = "Keep one, and move the others away." if self._own else _USE
            names = names_of([item.name for item in items])
            self._choice.review.append(f"{names} could each be {want.pattern}, and they differ. {remedy}")
            return
        self._choice.chosen[want] = item = items[0]
        name = f"The {item.base} that {item.written_by.name} writes" if item.written_by else item.name
        exact = self._files.named(want)[0] if len(self._files.items) > 1 else []
        # Nobody expects one that lies further in to be graded, as where a new bundle is unzipped inside the work.
        expected = [it for it in exact if item not in exact or it.name.count("/") <= item.name.count("/")]
        starters = [it.name for it in expected if it is not item and not self._files.is_attempt(it, want)]
        if starters and self._files.is_attempt(item, want):
            self._choice.notes.append(
                f"{name} was graded as {want.pattern}, because {starters[0]} has no answer in it."
            )
        elif not want.matches(item.name):
            self._choice.notes.append(f"{name} was graded as {want.pattern}, which is the name asked for.")
        elif item.written_by:
            self._choice.notes.append(f"{name} was graded.")


def files_named(text: str, items: list[Item]) -> list[Item]:
    """What a person may mean by `FILE` or `TASK=FILE`: a path, or the end of one."""
    for name in (text, text.partition("=")[2]):
        name = readable_name(name.strip()).replace("\\", "/").removeprefix("./")
        found = [item for item in items if item.name == name] or [it for it in items if it.name.endswith("/" + name)]
        if found:
            return found
    return []


def use_text(want: Wanted, item: Item) -> str:
    """What `use` must say for this file to answer that one."""
    task = next((it.id for it in want.tasks if "=" not in it.id and it.id == it.id.strip()), None)
    return f"{task}={item.name}" if task else item.name


def _asks_for_its_own(want: Wanted, rivals: list[Wanted]) -> bool:
    """Whether no rival asks for any of the same names, so that one file can answer them all."""
    others = (rival for rival in rivals if rival is not want)
    return want.is_tests or (bool(want.names) and all(want.names.isdisjoint(other.names) for other in others))


def _may_be_later(item: Item, exact: Item, want: Wanted) -> bool:
    """Whether it may be a later version, as `lists (1).py` is of `lists.py`. A notebook is only its origin."""
    if original_of(item.name):
        return True
    if (item.suffix == ".ipynb") != (exact.suffix == ".ipynb"):
        return False
    unnumbered = re.sub(r"(?: ?\(\d+\)|-\d+)$", "", stem_of(item.base))
    return bool(want.names) or unnumbered.casefold() == stem_of(exact.base).casefold()
