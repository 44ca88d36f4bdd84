"""One student's work, checked on the public cases: in a terminal, under pytest or in CI."""
