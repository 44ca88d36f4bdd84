"""The cause that puts a student in a group, and its headline, which is true of everybody who has that cause."""

from grader.model.results import Adjustment, AdjustmentKind, CaseResult, NoteKind, TaskResult

Cause = tuple[str, ...]
"""A kind, then a `Note.cause` if it has one. It is data, so rewording a message or a headline changes no group."""

_NO_CAUSE_IN_ITSELF = (NoteKind.EXCEPTION, "syntax", "no_such_attribute")
"""Kinds that only put Python's error in plain words, unless a note says more. The error tells them apart."""
_LEADS = (NoteKind.ONE_EDIT, NoteKind.OTHER_TASK)
"""Kinds that say where to look."""

# By kind, or by kind and the first word of the cause. {0} is its next word, and {all} is all that follow.
# A headline may claim only what every note of its kind has shown. A test asks for one for each kind.
HEADLINES = {
    "rule": "Breaks a rule",
    "rule forbid": "Uses `{0}`, which the task forbids",
    "rule require": "Doesn't use {all}, which the task requires",
    "rule redefined": "Writes a `{0}` of their own, where the task requires Python's",
    "rule hidden": "Hides `{0}`, which the task requires, with a variable of that name",
    "rule missing": "Changes or leaves out the given code, from `{0}`",
    "rule moved": "Moves the given code out of order, from `{0}`",
    "style": "Hands in no code of their own to mark for style",
    "style code": "Breaks the style rule `{0}`",
    "style syntax-error": "Has a syntax error, so earns no marks for style",
    "constant": "Does the same thing in every case",
    "other_task task": "Stops with an error that involves the function of task `{0}`",
    # Arguments
    "returned_new": "Returns the right answer, but leaves the argument that should change as it was",
    "rebound_parameter": "Assigns to the parameter's name, which leaves the caller's object as it was",
    "changed_a_copy": "Changes a copy, and not the argument itself",
    "rebound_item": "Assigns to the loop's variable, which doesn't change the list",
    "changed_argument": "Changes an argument that should be left as it was",
    "changed_through_alias": "Changes the argument through a second name for it, which is not a copy",
    "changed_through_copy": "Changes the argument's items through a shallow copy",
    # Results
    "unwritten": "Hasn't written a function or method yet: its body does nothing",
    "never_called": "Defines functions, and never starts them",
    "printed_not_returned": "Prints the answer, and doesn't return it",
    "returned_not_printed": "Returns the text, and doesn't print it",
    "nearly_the_text": "Has the right text but for capitals or outer spaces",
    "called_exit": "Ends the whole program from inside the function",
    "fixed_file_name": "Opens a fixed file name, and not the one that is passed in",
    "missing_return": "Gives None, because no `return` hands back an answer",
    "none_from_method": "Uses the result of a call that gives None, as `.sort()` and `.append()` do",
    "string_for_value": "Returns a string that spells the answer, and not the value itself",
    "wrong_type": "Returns the right answer in the wrong type",
    "not_called": "Uses a function or method without calling it",
    "opposite_order": "Has the right items in the opposite order",
    "no_effect": "Has a line that changes nothing",
    "kept_state": "Keeps something from one call, or one object, to the next",
    "shared_rows": "Uses one and the same object for every row",
    "printed_none": "Prints the None from a function that gives nothing back",
    "wrong_for_empty": "Tests for an empty argument, and returns the wrong answer for it",
    "missing_f": "Has `{{…}}` in a string with no `f` before it",
    "wrong_slash": "Writes `/n` or `/t` for `\\n` or `\\t`",
    "reversed_sign": "Writes `=+` or `=-` for `+=` or `-=`",
    "order_lost": "Loses the items' order, by sorting them or putting them in a set",
    "removed_first_match": "Uses `.remove`, which takes out the first match and so leaves the last",
    "compared_whole_items": "Compares whole items, where the task orders them by one part",
    "lost_in_swap": "Swaps with `a = b` and then `b = a`, which loses a value",
    # Code that has no say
    "unreachable_code": "Has code that can never run",
    "defined_twice": "Defines one name twice, so that Python forgets the first",
    "unused_parameter": "Never uses one of the parameters",
    "overwritten_parameter": "Gives a parameter a new value before using the one that was passed",
    "unused_value": "Works out a variable that nothing else depends on",
    "outer_variable_not_set": "Sets a new variable in a function, and not the outer one of that name",
    "never_equal": "Compares values of types that are never equal",
    "never_equal string_number": "Compares a string with a number, and those are never equal",
    "never_equal list_tuple": "Compares a list with a tuple, and those are never equal",
    "misjoined_condition": "Misuses `and` or `or`, as in `x == 1 or 2`",
    # Loops and indexes
    "broke_too_early": "Always breaks out in the loop's first round",
    "empty_range": "Has a `range` with no numbers in it",
    "reset_in_loop": "Sets a variable afresh in every round, so that only the last round counts",
    "same_item_added": "Adds the same item in every round",
    "shifted_positions": "Removes by a position that an earlier removal has shifted",
    "removed_while_iterating": "Removes items from a list while looping over it",
    "returned_too_early": "Always returns in the loop's first round",
    "endless_loop": "Has a loop that never ends",
    "no_base_case": "Recurses with no base case",
    "endless_recursion": "Recurses too deep, without reaching a base case",
    "off_by_one": "Indexes one past the end",
    "empty_sequence": "Indexes an argument that is empty",
    "item_as_index": "Uses a loop's item as if it were an index",
    # Names
    "near_miss_name": "Spells a function's, method's or field's name nearly, but not exactly, as it is used",
    "nested_definition": "Indents the definition inside other code, where it can't be called",
    "commented_out": "Has the definition only in a comment or a string",
    "wrong_parameters": "Has parameters that don't fit the call",
    "undefined_name": "Uses a name that Python doesn't know",
    "undefined_name import": "Uses the `{0}` module, or a name from it, without the `import` for that",
    "undefined_name member": "Uses a field or method without `self.`",
    "undefined_name near_miss": "Uses an unknown name that is very like a known one",
    "undefined_name call": "Calls a function that doesn't exist there",
    "undefined_name variable": "Uses a variable that doesn't exist there",
    "undefined_name method": "Calls a method's name as if it were a function",
    "undefined_name local": "Uses another function's variable",
    "undefined_name text": "Uses a word of the wanted text as a name, with no quotes",
    "undefined_name nonlocal": "Writes `global` for a variable of the function around it",
    "unset_variable": "Uses a variable before it has a value",
    "unset_variable empty_loop": "Uses a loop's variable after a loop that didn't run even once",
    "unset_variable global": "Assigns to an outer variable's name, which makes a new variable with no value yet",
    "no_such_attribute": "Asks a value for a method or field that it doesn't have",
    "hidden_function": "Reuses the name of a function, method or import, which hides it",
    "method_outside_class": "Indents a method's `def` so that it is not in its class",
    "def_for_class": "Starts a class with `def`",
    "forgotten_self": "Sets a variable in a method, where it means a field of `self`",
    "unset_field": "Reads a field of `self` that has no value",
    "misused_property": "Has a mistake with `@property`",
    "misused_property no_setter": "Has a property with no setter, which is then set",
    "misused_property setter_name": "Gives a setter another name than its property",
    "misused_property runs_itself": "Has a property whose getter or setter runs itself without end",
    "misused_property called": "Has a property that is called, with `()`",
    "misused_property missing": "Has a plain method where the task reads a property",
    "object_as_text": "Has no `__str__` or `__repr__` that returns the text to show",
    "not_raised": "Makes or returns the exception, and doesn't `raise` it",
    "input_in_function": "Calls `input()` where the values come as arguments",
    "exception": "Stops with an exception",
    "exception loop_over_number": "Loops over a number, with no `range`",
    "exception handed_number": "Passes a number to a function of their own that loops over it",
    "exception adds_number_to_list": "Adds a number to a list with `+=`",
    # Syntax
    "curly_quotes": "Has curly quotes in the code",
    "invisible_character": "Has an invisible character in the code",
    "odd_character": "Has a look-alike of one of Python's symbols in the code",
    "pasted_prompt": "Has a shell's prompt or greeting, or backticks, pasted in with the code",
    "tabs_and_spaces": "Mixes tabs and spaces",
    "indentation": "Has a line at the wrong indentation",
    "empty_def": "Has a `def` with no indented body",
    "empty_block": "Has a colon with no indented block below it",
    "python2_print": "Writes `print` without brackets",
    "equals_for_comparison": "Writes `=` for `==` in a condition",
    "missing_colon": "Leaves out the colon that starts a block",
    "brackets": "Has brackets that don't match",
    "quotes": "Has a string with no closing quote",
    "syntax": "Has a syntax error",
    "syntax else_if": "Spells `elif` as another language does",
    "syntax else_condition": "Puts a condition after `else`",
    "syntax and_or": "Writes `&&` or `||` for `and` or `or`",
    "syntax increment": "Writes `++` or `--`",
    "syntax comparison": "Misspells `<=`, `>=` or `!=`",
    "syntax keyword": "Uses one of Python's own words as a variable",
    "syntax capital": "Starts one of Python's own words with a capital",
    "syntax def_brackets": "Has a `def` with no brackets",
    "syntax nonlocal": "Has `nonlocal` for a name that no function around it has",
    "syntax leading_zero": "Starts a whole number with 0",
}


def cause_of_rule(rule: Adjustment) -> Cause:
    if rule.kind != AdjustmentKind.STYLE:
        return (str(rule.kind), *rule.cause)
    if rule.code in ("", "syntax-error"):
        return ("style", rule.code) if rule.code else ("style",)
    return ("style", "code", rule.code)


def cause_of_case(case: CaseResult, task: TaskResult) -> Cause:
    """Why the case failed; empty if that isn't known.

    An edit that mends it is no cause: unlike mistakes are mended by like edits, and `--brief` looks for none. Nor is
    another task's function, unless there is an error to trace to it.
    """
    if case.error_text and (other := other_task(case)):
        return ("other_task", "task", other)
    for note in case.diagnoses:
        if note.kind not in _LEADS and (note.cause or note.kind not in _NO_CAUSE_IN_ITSELF):
            return (str(note.kind), *note.cause)
    is_constant = any(each.kind == AdjustmentKind.CONSTANT for each in task.adjustments)
    return ("constant",) if is_constant and not case.error_text else ()


def other_task(case: CaseResult) -> str:
    """The id of the task whose function may have failed this case."""
    return next((note.task for note in case.diagnoses if note.kind == NoteKind.OTHER_TASK), "")


def headline(cause: Cause) -> str:
    kind, words = cause[0], cause[2:]
    text = HEADLINES.get(" ".join(cause[:2])) or HEADLINES.get(kind)
    if text is None:
        return f"Has the diagnosis “{': '.join(cause).replace('_', ' ')}”"
    return text.format(*words, all=" or ".join(f"`{word}`" for word in words))
