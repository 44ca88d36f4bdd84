"""The line to change, found by experiment."""
