def line(width, char):
    for _ in range(width):
        print(char, end="")
    print()


def ndigits(num):
    if abs(num) < 10:
        return 1
    return 1 + ndigits(abs(num) // 10)


def even_or_odd(num):
    return ["even", "odd"][num % 2]


def ispos(num):
    return num >= 1


# The given code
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
