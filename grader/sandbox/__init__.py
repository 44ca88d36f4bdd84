"""The processes that run other people's code."""
