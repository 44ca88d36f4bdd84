"""The kind of diagnosis that a case had before groups went by cause. Do not improve anything in this package.

Ids in instructors' overrides files were made of that kind, so it alone says whom their comments reach, and today's
diagnoses can't stand in for it. These are that release's conditions, right or wrong, without their messages. No student
is shown them.
"""

from collections.abc import Callable
from contextlib import suppress

from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.former import (
    classes,
    data_frames,
    exceptions,
    indexes,
    loops,
    mutation,
    names,
    near_values,
    programs,
    returns,
    slips,
    state,
    syntax,
)
from grader.judge.evidence import Evidence
from grader.model.observation import Ending
from grader.model.results import NoteKind

_ENDLESS = (loops.loop_that_stalls, loops.grew_while_iterating)
_DIAGNOSES: dict[Ending, tuple[Callable[[FailedCase], str | None], ...]] = {
    Ending.SYNTAX_ERROR: (syntax.syntax_error,),
    Ending.MISSING: (names.missing_name,),
    Ending.EXITED: (exceptions.called_exit,),
    Ending.TIMEOUT: _ENDLESS,
    Ending.OUT_OF_MEMORY: _ENDLESS,
    Ending.OUTPUT_LIMIT: _ENDLESS,
    Ending.RAISED: (
        state.kept_state,
        names.wrong_parameters,
        data_frames.none_from_inplace,
        data_frames.whole_column_as_condition,
        classes.missing_member,
        classes.hidden_method,
        classes.object_as_text,
        names.undefined_name,
        names.unset_variable,
        names.no_such_attribute,
        indexes.bad_index,
        loops.endless_recursion,
        programs.out_of_input,
        exceptions.in_plain_words,
    ),
    Ending.RETURNED: (
        state.kept_state,
        programs.never_called,
        returns.unwritten,
        slips.exception_not_raised,
        classes.shared_by_class,
        classes.object_as_text,
        classes.forgotten_self,
        data_frames.changed_table,
        mutation.changed_argument,
        mutation.left_argument,
        returns.printed_not_returned,
        returns.returned_not_printed,
        data_frames.none_from_inplace,
        returns.returned_none,
        returns.method_returned_none,
        near_values.wrong_type,
        near_values.nearly_the_text,
        state.shared_rows,
        loops.removed_while_iterating,
        data_frames.dropped_table,
        slips.line_without_effect,
        loops.returned_too_early,
        near_values.opposite_order,
    ),
}


def former_kinds(evidence: Evidence) -> tuple[str, ...]:
    """Its kind, unless it had none or only put an exception in plain words."""
    failure = FailedCase(evidence)
    with suppress(Exception):  # As in `diagnose`.
        for diagnosis in () if evidence.outcome.finished_late else _DIAGNOSES.get(evidence.outcome.ending, ()):
            if kind := diagnosis(failure):
                return () if kind == NoteKind.EXCEPTION else (kind,)
    return ()
