"""Help with writing a spec: verify, audit and new."""
