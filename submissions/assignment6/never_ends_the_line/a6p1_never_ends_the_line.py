def line(n, symbol):
    for i in range(n):
        print(symbol, end='')


def ndigits(n):
    return len(str(abs(n)))


def even_or_odd(n):
    if n % 2 == 0:
        return 'even'
    else:
        return 'odd'


def ispos(n):
    return n > 0


line(60, '=')
print('Function practice')
line(60, '-')
num = int(input('Give me an integer value: '))
print('Your number contains', ndigits(num), end = ' ')
print('digits, is', even_or_odd(num), end = '')
if ispos(num):
    print(', and is positive.')
else:
    print(', but is not positive.')
line(60, '-')
