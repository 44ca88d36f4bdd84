def validate_index(coins_list, position_number):
    if position_number < 1 or position_number > len(coins_list):
        return False
    return coins_list[position_number - 1] == '$'


def validate_move(coins_list, position_number, to_move):
    if to_move == 0:
        return True
    if position_number == 1 or validate_index(coins_list, position_number - 1):
        return False
    return validate_move(coins_list, position_number - 1, to_move - 1)


def move_dollar_to_the_left(coins_list, position_number, to_move):
    old = position_number - 1
    new = old - to_move
    coins_list[old], coins_list[new] = coins_list[new], coins_list[old]


data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
while True:
    print(' '.join(data))
    position = int(input('Which coin? '))
    squares = int(input('How far? '))
    if validate_index(data, position) and validate_move(data, position, squares):
        move_dollar_to_the_left(data, position, squares)
