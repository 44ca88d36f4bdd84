"""A Moodle export of CodeRunner questions, as specs and references."""
