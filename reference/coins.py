"""The coin strip. Positions count from 1."""


def validate_index(coins_list: list[str], position_number: int) -> bool:
    return 1 <= position_number <= len(coins_list) and coins_list[position_number - 1] == "$"


def validate_move(coins_list: list[str], position_number: int, to_move: int) -> bool:
    index = position_number - 1
    return to_move <= index and "$" not in coins_list[index - to_move : index]


def move_dollar_to_the_left(coins_list: list[str], position_number: int, to_move: int) -> None:
    index = position_number - 1
    coins_list[index] = "-"
    coins_list[index - to_move] = "$"
