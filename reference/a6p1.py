"""Problem 1: four functions, and the given program that uses them."""


def line(length: int, character: str) -> None:
    print(character * length)


def ndigits(number: int) -> int:
    return len(str(abs(number)))


def even_or_odd(number: int) -> str:
    return "even" if number % 2 == 0 else "odd"


def ispos(number: int) -> bool:
    return number > 0


line(60, "=")
print("Function practice")
line(60, "-")
num = int(input("Give me an integer value: "))
print("Your number contains", ndigits(num), end=" ")
print("digits, is", even_or_odd(num), end="")
if ispos(num):
    print(", and is positive.")
else:
    print(", but is not positive.")
line(60, "-")
