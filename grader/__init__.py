"""An autograder for Python courses."""
