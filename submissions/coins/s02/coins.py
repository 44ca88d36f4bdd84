COIN = "$"


def validate_index(board, position):
    return position in [number for number, square in enumerate(board, 1) if square == COIN]


def validate_move(board, position, steps):
    return "".join(board[:position - 1]).endswith("-" * steps)


def move_dollar_to_the_left(board, position, steps):
    board.insert(position - 1 - steps, board.pop(position - 1))
