"""A trace as part of a page. Its style sheet is `trace.css`."""

from markupsafe import Markup

from grader.formats.identity_cache import by_identity
from grader.model.files import Source
from grader.model.traces import Trace
from grader.report.highlight import highlight
from grader.report.markup import macros
from grader.report.trace_wording import closing, extent, rows_of

_MOST_OPEN = 30
"""Steps. More would push the other failures far down the page."""


@by_identity(16)
def trace_html(trace: Trace, sources: tuple[Source, ...]) -> str:
    rows = rows_of(trace, sources)
    codes = {code: Markup("\n".join(highlight(code))) for code in {row.step.code for row in rows if not row.words}}
    return str(macros("trace.html").steps(extent(trace), rows, codes, closing(trace, sources), len(rows) <= _MOST_OPEN))
