"""The marking desk: a server on this machine, at which people give marks and comments in a browser."""
