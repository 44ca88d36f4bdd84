"""Finding and reading an assignment's overrides."""

import re
from pathlib import Path

from grader.model.errors import InputError
from grader.model.overrides import Override
from grader.model.spec import Spec
from grader.spec.overrides import Entries, make_overrides
from grader.spec.overrides_yaml import read_yaml_entries

_SUFFIXES = (".yaml", ".yml", ".csv", ".tsv")


def load_overrides(spec: Spec, path: Path | None) -> tuple[tuple[Override, ...], list[str]]:
    """The overrides in `path`, or else in every NAME.overrides.* beside the spec, and warnings about those files."""
    files = [_read(each) for each in ([path] if path else _beside(spec))]
    entries = [cells for file in files for cells in file.cells]
    overrides = make_overrides(entries, spec, [problem for file in files for problem in file.problems])
    return overrides, [warning for file in files for warning in file.warnings] + ([] if path else _misnamed(spec))


def _beside(spec: Spec) -> list[Path]:
    """A file that was meant for this but can't be read is an error, as leaving it out would lose marks in silence."""
    stem = f"{spec.name}.overrides".casefold()
    found = sorted(path for path in Path(spec.path).parent.iterdir() if path.name.casefold().startswith(stem))
    readable = [path for path in found if path.stem.casefold() == stem and path.suffix.lower() in _SUFFIXES]
    if found and not readable:
        message = f"overrides are read only from {spec.name}.overrides.yaml or .csv. Save it as one, or move it away."
        raise InputError.at(found[0], message)
    return readable


def _misnamed(spec: Spec) -> list[str]:
    """Warnings of files beside the spec that seem to be meant as its overrides, and are not read."""
    near = re.compile(rf"({re.escape(spec.name)}[-._ ]*)?(over+ides?|marking-sheet)", re.IGNORECASE)
    return [
        f"{path} was not read. If it holds overrides for {spec.name}, name it {spec.name}.overrides{path.suffix}."
        for path in sorted(Path(spec.path).parent.iterdir())
        if near.fullmatch(path.stem) and path.suffix.lower() in _SUFFIXES and path != Path(spec.path)
        if path.stem.casefold() != f"{spec.name}.overrides".casefold()
    ]


def _read(path: Path) -> Entries:
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_yaml_entries(path)
    from grader.spec.overrides_csv import read_csv_entries

    return read_csv_entries(path)
