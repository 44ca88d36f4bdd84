import csv


def read_deliveries(path):
    with open(path, newline="") as file:
        rows = [row for row in csv.reader(file) if row]
    return {name: sum(int(number) for other, number in rows if other == name) for name, _ in rows}


def write_order(counts, target, path):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows((name, target - count) for name, count in sorted(counts.items()) if count < target)
