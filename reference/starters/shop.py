class Stock:
    """How many of each item the shop has."""

    def __init__(self):
        """Start with nothing."""

    def add(self, name, number):
        """Put this many of the item on the shelf."""

    def sell(self, name, number):
        """Take this many off the shelf, or raise ValueError if there are too few."""

    def count(self, name):
        """Return how many of the item there are."""

    def names(self):
        """Return the names of the items in stock, in alphabetical order."""


def read_deliveries(path):
    """Return a dict of how many of each item the file lists."""


def write_order(counts, target, path):
    """Write what must be ordered to bring each item up to the target."""


def spend_voucher(prices, value):
    """Return two different items that cost exactly this value together, or None."""
