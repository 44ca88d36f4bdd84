"""The release number, which results and caches record."""

__version__ = "1.4.0"
