"""Drawing, locking and shrinking generated inputs."""
