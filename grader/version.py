"""The release number, which results and caches record."""

__version__ = "1.3.0"
