class Stock:
    def __init__(self):
        self._counts = {}

    def add(self, name, number):
        self._counts[name] = self.count(name) + number

    def sell(self, name, number):
        if number > self.count(name):
            raise ValueError(f"not enough {name}")
        self._counts[name] -= number

    def count(self, name):
        return self._counts.get(name, 0)

    def names(self):
        return sorted(name for name in self._counts if self.count(name) > 0)


def read_deliveries(path):
    totals = {}
    with open(path, encoding="utf-8") as file:
        for line in file:
            if line.strip():
                name, number = line.split(",")
                totals[name] = totals.get(name, 0) + int(number)
    return totals


def write_order(counts, target, path):
    with open(path, "w", encoding="utf-8") as file:
        for name in sorted(counts):
            if counts[name] < target:
                file.write(f"{name},{target - counts[name]}\n")


def spend_voucher(prices, value):
    for first in prices:
        for second in prices:
            if first != second and prices[first] + prices[second] == value:
                return first, second
    return None


def spends_it_all(args, result, expected):
    """The checker for spend_voucher. `result` is the student's, so it may be anything."""
    prices, value = args
    if result is None:
        return expected is None or f"You returned None, but {expected[0]} and {expected[1]} cost {value} together."
    if not isinstance(result, tuple) or len(result) != 2:
        return f"Return a tuple of two names, or None. You returned {result!r}."
    for name in result:
        if not isinstance(name, str) or name not in prices:
            return f"{name!r} is not the name of an item."
    first, second = result
    if first == second:
        return f"The two items must be different, but you chose {first} twice."
    cost = prices[first] + prices[second]
    return cost == value or f"Together, {first} and {second} cost {cost}, not {value}."
