def drop_zeros(numbers):
    numbers[:] = [number for number in numbers if number != 0]


def describe(number):
    if number < 0:
        raise ValueError("negative")
    return {"third": number / 3, "forms": (number, {number}, b"\xff", float("nan"))}


if __name__ == "__main__":
    with open("greeting.txt", encoding="utf-8") as file:
        print(file.read().strip(), input("Name: "))
