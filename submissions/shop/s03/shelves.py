from collections import defaultdict
from dataclasses import dataclass, field


class OutOfStock(ValueError):
    def __init__(self, name):
        super().__init__(f"not enough {name}")


@dataclass
class Stock:
    shelves: dict = field(default_factory=lambda: defaultdict(int))

    def add(self, name, number):
        self.shelves[name] += number

    def sell(self, name, number):
        if self.shelves[name] < number:
            raise OutOfStock(name)
        self.add(name, -number)

    def count(self, name):
        return self.shelves[name]

    def names(self):
        return [name for name, count in sorted(self.shelves.items()) if count]
