"""Who is in a class's folder or zip. Whatever might be a student becomes an entry or a warning."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, tzinfo

from grader.formats.text import names_of
from grader.intake import limits
from grader.intake.downloads import NAMINGS, Labelled, Naming
from grader.intake.entries import Entry, HandIn, Intake, Layout
from grader.intake.file_tree import TreeNode
from grader.intake.items import is_litter, suffix_of
from grader.intake.wanted import Wanted, stem_of

_README = re.compile(r"(?:readme|licen[cs]e)(?:\.(?:md|txt|rst|html|pdf))?|index\.html?", re.IGNORECASE)
_TABLES = frozenset({".csv", ".tsv", ".xlsx", ".xls", ".ods", ".yaml", ".yml", ".json", ".log"})
_ATTEMPT = re.compile(r"attempt[ _-]?(\d{1,9})(?:\.zip|\.py|\.ipynb)?", re.IGNORECASE)


class ClassReader:
    def __init__(self, wanted: list[Wanted], zone: tzinfo, git_before: Callable[[str], datetime | None] | None) -> None:
        self._wanted, self._zone, self._git_before = wanted, zone, git_before
        self._warnings: list[str] = []

    def read(self, root: TreeNode, *, zipped: bool) -> Intake:
        nodes = self._unwrapped(root, zipped)
        layout, labelled = _recognise(nodes)
        if labelled:
            known = {id(node) for node, _ in labelled}
            entries = self._from_download(NAMINGS[layout], labelled)
            others = self._students([node for node in nodes if id(node) not in known])
            if others:
                names = names_of([node.name for node in others])
                self._warnings.append(f"Not named as {layout.title()} names its files, so graded apart: {names}.")
            entries += [self._plain(node) for node in others]
        else:
            nodes = self._students(nodes)
            entries = [self._plain(node) for node in nodes]
            layout = Layout.GIT if any(entry.hand_ins[0].is_clone for entry in entries) else Layout.FOLDERS
            if self._git_before and (plain := [entry.id for entry in entries if not entry.hand_ins[0].is_clone]):
                self._warnings.append(f"Not git clones, so graded as they are, with no time: {names_of(plain)}.")
        return Intake(layout, self._with_distinct_ids(entries), tuple(self._warnings))

    def _unwrapped(self, root: TreeNode, zipped: bool) -> list[TreeNode]:
        """The class's own files and folders, from inside any folders that zipping or unpacking put around them."""
        nodes = root.children()
        for _ in range(limits.FOLDER_DEPTH):
            real = might_be_students(nodes)
            if len(real) != 1 or not real[0].is_folder or _recognise(real)[1] or real[0].clone():
                break
            inner = real[0].children()
            if not _recognise(inner)[1] and not (zipped and self._is_class(inner)):
                break
            self._students([node for node in nodes if node is not real[0]])
            nodes = inner
        return nodes

    def _is_class(self, nodes: list[TreeNode]) -> bool:
        """Whether these are a class's hand-ins, rather than one student's files."""
        real = [node for node in nodes if not _is_stray(node)]
        own = (it for it in real if _ATTEMPT.fullmatch(it.name) or any(want.matches(it.name) for want in self._wanted))
        return (len(real) > 1 or any(node.is_folder for node in real)) and not any(own)

    def _students(self, nodes: list[TreeNode]) -> list[TreeNode]:
        odd = [node for node in nodes if _is_table(node) or _is_hidden_work(node)]
        if odd:
            self._warnings.append(f"Not taken for students: {names_of([node.name for node in odd], 20)}.")
        return might_be_students(nodes)

    def _plain(self, node: TreeNode) -> Entry:
        if not node.is_folder:
            id = stem_of(node.name)
            return Entry(id, "", (HandIn(tuple(node.parts(self._file_name(node.name, id)))),))
        if clone := node.clone():
            before = self._git_before(node.name) if self._git_before else None
            return Entry(node.name, "", (HandIn((clone,), is_clone=True, before=before),))
        children = [child for child in node.children() if not _is_stray(child)]
        numbers = [int(found[1]) for child in children if (found := _ATTEMPT.fullmatch(child.name))]
        if not numbers or len(set(numbers)) < len(children):
            if len(numbers) > 1:
                self._warnings.append(f"{node.name} holds more than numbered attempts, so it counts as one attempt.")
            return Entry(node.name, "", (HandIn(tuple(node.parts(""))),))
        attempts = [child for _, child in sorted(zip(numbers, children, strict=True), key=lambda pair: pair[0])]
        names = ["" if it.is_folder else self._file_name(it.name, stem_of(it.name)) for it in attempts]
        return Entry(
            node.name, "", tuple(HandIn(tuple(it.parts(as_))) for it, as_ in zip(attempts, names, strict=True))
        )

    def _file_name(self, name: str, stem: str) -> str:
        """The spec's name for a file such as `s01.py`, which is rightly named for its student; else its own name."""
        if len(self._wanted) == 1 and not self._wanted[0].is_glob:
            pattern = self._wanted[0].pattern
            if name == stem + suffix_of(pattern):
                return pattern
        return name

    def _from_download(self, naming: Naming, labelled: Labelled) -> list[Entry]:
        labelled = naming.corrected(labelled)
        if len(assignments := {label.assignment for _, label in labelled}) > 1:
            self._warnings.append(f"The download mixes {len(assignments)} assignments, which were graded as one.")
        if naming.has_times and (undated := [node.name for node, label in labelled if not label.time]):
            self._warnings.append(f"No date could be read in {names_of(undated)}, so attempts may be out of order.")
        students: dict[str, Labelled] = {}
        for node, label in labelled:
            students.setdefault(label.id, []).append((node, label))
        return [self._entry(naming, files) for files in students.values()]

    def _entry(self, naming: Naming, labelled: Labelled) -> Entry:
        attempts: dict[datetime | None, Labelled] = {}
        for node, label in labelled:
            attempts.setdefault(label.time, []).append((node, label))
        hand_ins = tuple(
            HandIn(
                tuple(part for node, name in naming.file_names(files, self._wanted) for part in node.parts(name)),
                time and time.replace(tzinfo=self._zone),
                any(label.late for _, label in files),
            )
            for time, files in sorted(attempts.items(), key=lambda attempt: attempt[0] or datetime.min)
        )
        labels = [label for _, label in labelled]
        return Entry(labels[0].id, max((it.name for it in labels), key=len), hand_ins, labels[0].feedback_prefix)

    def _with_distinct_ids(self, entries: list[Entry]) -> tuple[Entry, ...]:
        """Rename entries until no two ids are equal, even ignoring case, since each id names a page."""
        every, seen = {entry.id.casefold() for entry in entries}, set()
        distinct = []
        for entry in entries:
            if entry.id.casefold() in seen:
                id = next(it for n in range(2, len(entries) + 2) if (it := f"{entry.id}~{n}").casefold() not in every)
                every.add(id.casefold())
                self._warnings.append(f"More than one hand-in has the id {entry.id}. The later by name is now {id}.")
                entry = replace(entry, id=id)
            seen.add(entry.id.casefold())
            distinct.append(entry)
        return tuple(distinct)


def might_be_students(nodes: list[TreeNode]) -> list[TreeNode]:
    return [node for node in nodes if not _is_stray(node) and not _is_table(node)]


def is_download(root: TreeNode) -> bool:
    return bool(_recognise(root.children())[1])


def _recognise(nodes: list[TreeNode]) -> tuple[Layout, Labelled]:
    """Find the LMS that named these files, and label those that it named. There are none if no LMS did."""
    nodes = [node for node in nodes if not node.name.startswith(("._", "~$"))]
    real = len(might_be_students(nodes))
    for layout, naming in NAMINGS.items():
        labelled = [(node, label) for node in nodes if (label := naming.label(node.name, node.is_folder))]
        if labelled and naming.makes_sense(labelled, real):
            return layout, labelled
    return Layout.FOLDERS, []


def _is_stray(node: TreeNode) -> bool:
    return is_litter(node.name) or (not node.is_folder and _README.fullmatch(node.name) is not None)


def _is_table(node: TreeNode) -> bool:
    return not node.is_folder and suffix_of(node.name) in _TABLES and ".ipynb" not in node.name


def _is_hidden_work(node: TreeNode) -> bool:
    if not is_litter(node.name) or node.name.startswith(("._", "__")) or node.name == ".git":
        return False
    names = [child.name for child in node.children()] if node.is_folder else [node.name]
    return node.name != ".ipynb_checkpoints" and any(suffix_of(name) in (".py", ".ipynb", ".zip") for name in names)
