"""Rosters, gradebooks and feedback zips."""
