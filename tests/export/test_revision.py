"""A bundle's revision: what changes it, what doesn't, and where it is shown."""

from dataclasses import replace

from click.testing import CliRunner

from grader.cli.export import command
from grader.key.key_file import read_key
from tests.helpers.bundles import RIGHT
from tests.helpers.commands import lay, read_json

SPEC = """
tasks:
  - id: double
    marks: 2
    function: double
    cases: [{call: double(2)}, {call: double(7), hidden: true}]
"""


def revision_in(folder):
    return read_key(folder / ".grader/bundle.json").revision


def test_only_what_students_get_changes_it(make_key, export, tmp_path):
    def code(spec, reference=RIGHT):
        folder = export(make_key(spec, reference))[0]
        return revision_in(folder.rename(tmp_path / str(len(list(tmp_path.iterdir()))))).code

    first = code(SPEC)
    assert (
        code(SPEC.replace("double(7)", "double(8)") + "# A remark.", RIGHT.replace("value * 2", "2 * value")) == first
    )
    assert code(SPEC, RIGHT.replace("value * 2", "value * 3")) != first


def test_exporting_again_keeps_the_date_or_gives_a_later_one(make_key, export):
    key = make_key(SPEC, RIGHT)
    first = revision_in(export(key)[0])
    second = revision_in(export(replace(key, spec=replace(key.spec, description="More.")))[0])
    assert second.made > first.made
    assert revision_in(export(replace(key, spec=replace(key.spec, description="More.")))[0]) == second


def test_the_staffs_edits_count_and_their_readme_stays_true(make_key, export):
    key = make_key(SPEC, RIGHT)
    folder, _ = export(key)
    first = revision_in(folder)
    lay(folder, {"README.md": f"Ours, at {first}.", "selfcheck-report.html": "a solution"})
    _, warnings = export(key)
    second = revision_in(folder)
    assert second.code != first.code
    assert (folder / "README.md").read_text("utf-8") == f"Ours, at {second}."
    assert [warning.split()[0] for warning in warnings] == ["README.md", "selfcheck-report.html"]
    assert revision_in(export(key)[0]) == second


def test_it_is_shown_everywhere(make_key, check, tmp_path):
    make_key(SPEC, RIGHT)
    said = CliRunner().invoke(command, ["student", str(tmp_path / "spec.yaml"), "--out", str(tmp_path / "out")]).output
    folder, summary = tmp_path / "out", tmp_path / "summary.md"
    _, printed = check("--html", "a.html", "--json", "a.json", cwd=folder, env={"GITHUB_STEP_SUMMARY": str(summary)})
    revision = revision_in(folder)
    for text in (said, printed, *((folder / name).read_text("utf-8") for name in ("README.md", "a.html"))):
        assert f"Revision {revision}" in text
    assert f"Revision {revision.code}" in summary.read_text("utf-8")
    assert read_json(folder / "a.json")["run"]["revision"] == {"code": revision.code, "made": revision.made.isoformat()}
    assert f"Revision {revision}" in check("--version", cwd=folder)[1]
    assert "Revision" not in check(tmp_path / "spec.yaml", folder, cwd=folder)[1]
