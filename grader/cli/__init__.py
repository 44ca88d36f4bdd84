"""The commands: thin entry points, one module each."""
