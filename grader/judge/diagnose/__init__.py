"""Why a case failed, in a beginner's words.

A wrong diagnosis is worse than none. So each needs two things that agree: what was seen to happen, and a place in the
source that does just that. They are tried from the most specific down, and only the first that fits is given.
"""

from collections.abc import Callable
from typing import NamedTuple

from grader.judge.diagnose import (
    classes,
    conditions,
    data_frames,
    exceptions,
    hiding,
    indexes,
    items,
    loops,
    mutation,
    names,
    near_values,
    programs,
    properties,
    redefinitions,
    returns,
    slips,
    state,
    strings,
    syntax,
    unreachable,
    unused,
)
from grader.judge.diagnose.failure import FailedCase
from grader.judge.evidence import Evidence
from grader.model.explaining import only_explaining
from grader.model.observation import Ending
from grader.model.results import Note, NoteKind

_ENDLESS = (
    slips.reversed_sign,
    unreachable.below_a_way_out,
    conditions.always_true,
    conditions.never_equal,
    loops.loop_that_stalls,
    loops.grew_while_iterating,
)
_DIAGNOSES: dict[Ending, tuple[Callable[[FailedCase], Note | None], ...]] = {
    Ending.SYNTAX_ERROR: (syntax.syntax_error,),
    Ending.MISSING: (names.missing_name, hiding.replaced_function, redefinitions.misnamed_copy),
    Ending.EXITED: (exceptions.called_exit,),
    Ending.TIMEOUT: _ENDLESS,
    Ending.OUT_OF_MEMORY: _ENDLESS,
    Ending.OUTPUT_LIMIT: _ENDLESS,
    Ending.RAISED: (
        state.kept_state,
        redefinitions.defined_twice,
        hiding.hidden_function,
        unreachable.below_a_way_out,
        names.wrong_parameters,
        data_frames.none_from_inplace,
        data_frames.whole_column_as_condition,
        properties.no_setter,
        properties.runs_itself,
        properties.called,
        classes.unset_field,
        classes.missing_member,
        classes.hidden_method,
        classes.object_as_text,
        names.undefined_name,
        names.unset_variable,
        returns.helper_gave_none,
        slips.changer_not_called,
        names.no_such_attribute,
        slips.reversed_sign,
        strings.wrong_slash,
        items.shifted_positions,
        conditions.always_true,
        conditions.never_equal,
        indexes.bad_index,
        loops.endless_recursion,
        programs.out_of_input,
        exceptions.in_plain_words,
    ),
    Ending.RETURNED: (
        state.kept_state,
        programs.never_called,
        hiding.replaced_function,
        redefinitions.defined_twice,
        unreachable.below_a_way_out,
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
        returns.wrong_for_empty,
        unreachable.branch_never_taken,
        returns.returned_none,
        returns.method_returned_none,
        returns.helper_gave_none,
        strings.missing_f,
        strings.wrong_slash,
        properties.not_a_property,
        slips.changer_not_called,
        near_values.wrong_type,
        near_values.nearly_the_text,
        loops.empty_range,
        conditions.always_true,
        conditions.never_equal,
        returns.missed_every_return,
        state.shared_rows,
        loops.removed_while_iterating,
        data_frames.dropped_table,
        slips.line_without_effect,
        slips.reversed_sign,
        items.lost_in_swap,
        items.shifted_positions,
        unused.outer_variable_not_set,
        returns.unwritten_part,
        unused.ignored_parameter,
        loops.returned_too_early,
        loops.broke_too_early,
        near_values.opposite_order,
        items.wrong_order,
        items.same_item_added,
        unused.reset_in_loop,
        unused.unused_work,
        redefinitions.rewritten,
    ),
}
_BEFORE_CAUSES = frozenset(
    {
        *(classes.missing_member, classes.hidden_method, classes.object_as_text, classes.shared_by_class),
        *(classes.forgotten_self, data_frames.none_from_inplace, data_frames.whole_column_as_condition),
        *(data_frames.changed_table, data_frames.dropped_table, exceptions.called_exit, exceptions.in_plain_words),
        *(indexes.bad_index, loops.loop_that_stalls, loops.grew_while_iterating, loops.endless_recursion),
        *(loops.removed_while_iterating, loops.returned_too_early, mutation.changed_argument, mutation.left_argument),
        *(names.missing_name, names.wrong_parameters, names.undefined_name, names.unset_variable),
        *(names.no_such_attribute, near_values.wrong_type, near_values.nearly_the_text, near_values.opposite_order),
        *(programs.out_of_input, programs.never_called, returns.unwritten, returns.printed_not_returned),
        *(returns.returned_not_printed, returns.returned_none, returns.method_returned_none, state.kept_state),
        returns.missed_every_return,
        *(slips.exception_not_raised, slips.line_without_effect, state.shared_rows, syntax.syntax_error),
    }
)
"""Those whose kinds were part of a group's id before groups went by cause. Overrides files hold such ids."""


class Diagnosis(NamedTuple):
    notes: tuple[Note, ...] = ()
    former_kinds: tuple[str, ...] = ()


def diagnose(evidence: Evidence) -> Diagnosis:
    with only_explaining():
        return first_diagnosis(evidence)
    return Diagnosis()


def first_diagnosis(evidence: Evidence) -> Diagnosis:
    if evidence.outcome.finished_late:
        return Diagnosis()
    failure = FailedCase(evidence)
    notes: tuple[Note, ...] = ()
    for diagnosis in _DIAGNOSES.get(evidence.outcome.ending, ()):
        is_former = diagnosis in _BEFORE_CAUSES
        if (is_former or not notes) and (note := diagnosis(failure)):
            notes = notes or (note,)
            if is_former:
                return Diagnosis(notes, () if note.kind == NoteKind.EXCEPTION else (note.kind,))
    return Diagnosis(notes)
