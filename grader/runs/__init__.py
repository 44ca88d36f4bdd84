"""How a case becomes sandbox steps, for a reference and a student alike."""
