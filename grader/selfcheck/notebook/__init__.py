"""`check("mean")` in a notebook or a shell: which code is checked, and what the cell shows."""
