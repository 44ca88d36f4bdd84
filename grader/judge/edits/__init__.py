"""The small edits that may mend a student's code, the likeliest first. Nothing is run here."""

from collections.abc import Iterator, Sequence, Set

from grader.judge.edits import expressions, statements
from grader.judge.edits.edit import Edit
from grader.judge.edits.sites import Site

_MAKERS = (
    expressions.comparisons,
    statements.start_values,
    expressions.conditions,
    expressions.bounds,
    statements.moved_out,
    statements.keywords,
    expressions.operators,
    expressions.functions,
    expressions.numbers,
    statements.moved_in,
    statements.dropped,
    expressions.copies,
    expressions.results,
    expressions.names,
    expressions.items,
    expressions.orders,
    statements.last_returns,
    expressions.conversions,
    statements.swapped,
    statements.early_ends,
    statements.line_ends,
    statements.empty_guards,
)
"""Where several edits pass, the first is the one reported. So those that change what is written come before those that
add to it, which could be fitted to a case."""
_MOVERS = (statements.moved_out, statements.moved_in, statements.keywords, statements.swapped)
"""Those that can make a line run."""


def edits_at(sites: Sequence[Site], runs: Sequence[Set[int]] = ()) -> Iterator[Edit]:
    """The edits at these statements that could change every one of the `runs`, each given as the lines that it ran.

    They come kind by kind, and each is made only when it is asked for.
    """
    ran = [site for site in sites if all(map(site.ran_in, runs))]
    near = [site for site in sites if all(_nearly_ran(site, lines) for lines in runs)]
    return (edit for maker in _MAKERS for site in (near if maker in _MOVERS else ran) for edit in maker(site))


def _nearly_ran(site: Site, lines: Set[int]) -> bool:
    return any(each and each.ran_in(lines) for each in (site, site.neighbour(-1), site.parent))
