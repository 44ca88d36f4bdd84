"""From the events that the sandbox recorded to the steps that a student reads."""
