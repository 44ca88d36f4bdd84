"""A whole class: scheduling, cache and cluster."""
