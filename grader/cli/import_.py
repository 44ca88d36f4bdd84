"""`grader import`"""

from pathlib import Path

import click

from grader.authoring.coderunner.importing import FAULTY_SPECS, SPECS, Imported, import_questions, write_course
from grader.authoring.coderunner.moodle_xml import read_quiz
from grader.cli import PATH, python_option, sandbox_option
from grader.formats.text import clip, plural, printable
from grader.model.errors import InputError
from grader.sandbox.sandbox import open_sandbox


@click.group()
def command() -> None:
    """Turn another tool's questions into specs.

    \b
    Example:
      grader import coderunner questions.xml --out course
    """


@command.command()
@click.argument("file", type=PATH)
@click.option("--out", required=True, type=PATH, help="The course's folder.")
@click.option("--force", is_flag=True, help="Replace files that exist and differ.")
@python_option
@sandbox_option
def coderunner(file: Path, out: Path, force: bool, python: str | None, kind: str) -> None:
    """Turn a Moodle XML export of CodeRunner questions into specs, references and starters.

    Each sample answer is tried against its tests. A question that can't be carried over is named, with the reason.

    \b
    Example:
      grader import coderunner questions.xml --out course
    """
    quiz = read_quiz(file)
    with open_sandbox(python, kind) as sandbox:
        questions = list(import_questions(quiz, sandbox))
    write_course(out, {name: data for each in questions for name, data in each.files.items()}, force)
    for each in questions:
        _say(each, out)
    written = [each for each in questions if each.spec]
    if not written:
        raise InputError.at(file, "it has no question that can be carried over, so nothing was written.")
    faulty = sum(bool(each.reasons) for each in written)
    click.echo(
        f"\n{len(written) - faulty} of {plural(len(questions), 'question')} ready in {printable(str(out / SPECS))}."
    )
    if faulty:
        click.echo(f"{faulty} in {FAULTY_SPECS}: mend each until `grader verify` accepts it, then move it to {SPECS}.")


def _say(question: Imported, out: Path) -> None:
    title = clip(question.title, 200)
    if not question.spec:
        lines = [f'Not carried over: "{title}": {question.reasons[0]}.']
    else:
        lines = [f'{"Needs review" if question.reasons else "Imported"}: "{title}" as {out / question.spec}']
        lines += [f"  {line}" for reason in question.reasons for line in reason.split("\n")]
        lines += [f"  Note: {note}." for note in question.notes]
    click.echo(printable("\n".join(lines)))
