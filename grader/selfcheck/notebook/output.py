"""What the cell shows: the terminal's report, as text and as HTML that styles nothing outside itself.

Styles are inline and colours are tints of the notebook's own, so it suits a dark theme, and survives Jupyter's
cleaning of a notebook that is not trusted.
"""

import re
from html import escape

import click

from grader.formats.text import printable
from grader.model.results import Run
from grader.report.console import Console
from grader.report.terminal import check_text
from grader.report.view import StudentView
from grader.report.wording import failed

_WIDTH = 88
_MOST_PAGE_CHARACTERS = 400_000
"""The output is saved in the notebook, which has a size limit when it is handed in."""
_SEE_ALL = "To see every failure in full, add all=True between the brackets of check()."
_PAINTED = re.compile(r"((?:\x1b\[[1-9]\d*m)+)[^\x1b]*\x1b\[0m(?:\1[^\x1b]+\x1b\[0m)*")
"""A run of text in one style. The terminal's report paints a difference letter by letter."""
_STYLES = {
    "1": "font-weight:bold",
    "31": "background-color:rgba(230,50,50,0.18)",
    "32": "background-color:rgba(30,170,80,0.2)",
    "33": "background-color:rgba(240,180,0,0.22)",
    "36": "background-color:rgba(0,150,220,0.16)",
}
_WARNING = f"margin:0 0 8px;padding:8px 12px;border-left:4px solid #d99a00;text-align:left;{_STYLES['33']}"
_REPORT = (
    "margin:0;padding:0;white-space:pre;overflow-x:auto;line-height:1.4;color:inherit;background:none;"
    "font-family:Menlo,Consolas,monospace"
)


def cell_output(
    run: Run, view: StudentView, warning: str, checked: str, *, verbose: bool, html: bool
) -> tuple[str, str]:
    """The text, and the HTML if it is wanted. `warning` comes first, and `checked` says which code this is about."""
    report = check_text(run, view, Console(_WIDTH, colour=True), verbose, _SEE_ALL)
    plain = Console(_WIDTH)
    above = [*plain.prose(warning, "Not saved? "), ""] if warning else []
    text = "\n".join([*above, click.unstyle(report), *plain.prose(checked)]).rstrip()
    if not html:
        return text, ""
    parts = [
        f'<p style="{_WARNING}"><b>Not saved?</b> {_prose(warning)}</p>' if warning else "",
        f'<pre style="{_REPORT}">{_PAINTED.sub(_span, escape(report))}</pre>',
        f'<p style="margin:8px 0">{_prose(checked)}</p>',
        _page(run, view),
    ]
    # The classes keep MathJax from setting what lies between two dollar signs as mathematics.
    return text, f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(printable(text)))


def _span(painted: re.Match[str]) -> str:
    styles = (_STYLES.get(code) for code in re.findall(r"\d+", painted[1]))
    return f'<span style="{";".join(filter(None, styles))}">{click.unstyle(painted[0])}</span>'


def _page(run: Run, view: StudentView) -> str:
    """The whole report, with its tables and pictures, folded away in a frame that keeps its styles in."""
    if not any(failed(case) for task in view.tasks for case in task.cases):
        return ""
    from grader.report.student_page import student_page

    # In a frame made of text, a link to a part of the page would load the notebook's own address.
    page = student_page(run, view).replace("<head>", '<head><base href="about:srcdoc">', 1)
    if len(page := escape(page)) > _MOST_PAGE_CHARACTERS:
        return ""
    size = "width:100%;height:36em;border:1px solid #888"
    frame = f'<iframe title="The whole report" sandbox="" style="{size}" srcdoc="{page}"></iframe>'
    return f'<details><summary style="cursor:pointer;display:list-item">The whole report</summary>{frame}</details>'
