def validate_index(coins_list, position_number):
    """Return True if the position is on the board and holds a coin, and False otherwise."""


def validate_move(coins_list, position_number, to_move):
    """Return True if the coin can move to_move squares to the left, and False otherwise."""


def move_dollar_to_the_left(coins_list, position_number, to_move):
    """Move the coin to_move squares to the left, in coins_list itself."""
