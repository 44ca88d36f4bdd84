"""What the references did on each case, and whether the spec is fair."""
