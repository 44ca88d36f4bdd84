"""Problem 2: sort the face values and compare neighbours."""


def isStraight(hand: list[int]) -> bool:
    values = sorted(card % 13 + 1 for card in hand)
    straight = True
    for index in range(1, len(values)):
        if values[index] != values[index - 1] + 1:
            straight = False
    return straight
