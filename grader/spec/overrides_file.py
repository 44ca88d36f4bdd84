"""Finding and reading an assignment's overrides."""

import re
from pathlib import Path

from grader.model.errors import InputError, Problem
from grader.model.overrides import Override
from grader.model.spec import Spec
from grader.spec.overrides import Cells, make_overrides
from grader.spec.overrides_yaml import read_yaml_entries

_SUFFIXES = (".yaml", ".yml", ".csv", ".tsv")


def load_overrides(spec: Spec, path: Path | None) -> tuple[Override, ...]:
    """From `path`, or else from every NAME.overrides.* beside the spec."""
    entries: list[Cells] = []
    problems: list[Problem] = []
    for each in [path] if path else _beside(spec):
        found, faults = _read(each)
        entries += found
        problems += faults
    return make_overrides(entries, spec, problems)


def _beside(spec: Spec) -> list[Path]:
    """A file that was meant for this but can't be read is an error, as leaving it out would lose marks in silence."""
    stem = f"{spec.name}.overrides".casefold()
    found = sorted(path for path in Path(spec.path).parent.iterdir() if path.name.casefold().startswith(stem))
    readable = [path for path in found if path.stem.casefold() == stem and path.suffix.lower() in _SUFFIXES]
    if found and not readable:
        message = f"overrides are read only from {spec.name}.overrides.yaml or .csv. Save it as one, or move it away."
        raise InputError.at(found[0], message)
    return readable


def misnamed_overrides(spec: Spec) -> list[str]:
    """Warnings of files beside the spec that seem to be meant as its overrides, and are not read."""
    near = re.compile(rf"({re.escape(spec.name)}[-._ ]*)?(over+ides?|marking-sheet)", re.IGNORECASE)
    return [
        f"{path} was not read. If it holds overrides for {spec.name}, name it {spec.name}.overrides{path.suffix}."
        for path in sorted(Path(spec.path).parent.iterdir())
        if near.fullmatch(path.stem) and path.suffix.lower() in _SUFFIXES and path != Path(spec.path)
        if path.stem.casefold() != f"{spec.name}.overrides".casefold()
    ]


def _read(path: Path) -> tuple[list[Cells], list[Problem]]:
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_yaml_entries(path)
    from grader.spec.overrides_csv import read_csv_entries

    return read_csv_entries(path), []
