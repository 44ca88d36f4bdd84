def validate_index(coins_list, position_number):
    if position_number < 1 or position_number > len(coins_list):
        return False
    return coins_list[position_number - 1] == '$'


def validate_move(coins_list, position_number, to_move):
    index = position_number - 1
    if index - to_move < 0:
        return False
    for i in range(index - to_move, index):
        if coins_list[i] == '$':
            return False
    return True


def move_dollar_to_the_left(coins_list, position_number, to_move):
    coins_list[position_number - 1] = '-'
    coins_list[position_number - 1 - to_move] = '$'
    return coins_list
