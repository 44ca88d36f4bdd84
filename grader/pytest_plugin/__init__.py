"""What `pytest --grader-spec` runs. pytest itself loads only the top-level module `_refgrader_pytest`."""
