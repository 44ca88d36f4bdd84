"""A self-check as CI services want it."""
