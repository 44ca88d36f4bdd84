"""One submission, from files to result."""
