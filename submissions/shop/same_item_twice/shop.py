class Stock:
    def __init__(self):
        self.items = {}

    def add(self, name, number):
        if name not in self.items:
            self.items[name] = 0
        self.items[name] += number

    def sell(self, name, number):
        if self.count(name) < number:
            raise ValueError("not enough " + name)
        self.items[name] -= number
        if self.items[name] == 0:
            del self.items[name]

    def count(self, name):
        if name in self.items:
            return self.items[name]
        return 0

    def names(self):
        result = list(self.items)
        result.sort()
        return result


def read_deliveries(path):
    totals = {}
    file = open(path)
    for line in file.readlines():
        line = line.strip()
        if line != "":
            parts = line.split(",")
            totals[parts[0]] = totals.get(parts[0], 0) + int(parts[1])
    file.close()
    return totals


def write_order(counts, target, path):
    file = open(path, "w")
    for name in sorted(counts):
        if counts[name] < target:
            print(name, target - counts[name], sep=",", file=file)
    file.close()


def spend_voucher(prices, value):
    names = list(prices)
    for i in range(len(names)):
        for j in range(i + 1):
            if prices[names[i]] + prices[names[j]] == value:
                return (names[i], names[j])
