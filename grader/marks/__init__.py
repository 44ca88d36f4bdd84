"""Weights, penalties and overrides."""
