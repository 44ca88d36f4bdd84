"""Comparers, rules and diagnoses."""
