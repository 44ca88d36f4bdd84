def line(length, character):
    """Print one line made of length copies of character."""


def ndigits(number):
    """Return how many digits number has."""


def even_or_odd(number):
    """Return the string "even" or "odd"."""


def ispos(number):
    """Return True if number is positive, and False otherwise."""


# Don't change anything below this line.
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
