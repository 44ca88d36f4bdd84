"""The ways to start, watch and kill a child. Nothing outside this package knows of a pid, /proc or Linux."""
