import random

SQUARES = 9


def new_board():
    board = list('$$$$-----')
    random.shuffle(board)
    return board


def validate_index(board, position):
    return 0 < position <= SQUARES and board[position - 1] == '$'


def validate_move(board, position, steps):
    free = 0
    for square in range(1, SQUARES + 1):
        if square == position:
            return steps <= free
        free = 0 if board[square - 1] == '$' else free + 1


def move_dollar_to_the_left(board, position, steps):
    for square in range(1, SQUARES + 1):
        if square == position:
            board[square - 1] = '-'
        elif square == position - steps:
            board[square - 1] = '$'


def main():
    board = new_board()
    player = 2
    while '-' in board[:4]:
        print(*board)
        position = int(input('Coin: '))
        steps = int(input('Squares: '))
        if validate_index(board, position) and validate_move(board, position, steps):
            move_dollar_to_the_left(board, position, steps)
            player = 3 - player
    print('Player', player, 'wins')


main()
