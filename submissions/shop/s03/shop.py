from paperwork import read_deliveries, write_order
from shelves import Stock


def spend_voucher(prices, value):
    name_by_price = {}
    for name, price in prices.items():
        if value - price in name_by_price:
            return name_by_price[value - price], name
        name_by_price[price] = name
    return None


if __name__ == "__main__":
    write_order(read_deliveries(input("Deliveries file: ")), 10, "order.txt")
