"""Problem 4: the face values have the right span, and none comes twice."""


def isStraight(hand: list[int]) -> bool:
    values = [card % 13 + 1 for card in hand]
    if max(values) - min(values) != len(values) - 1:
        return False
    return all(values.count(value) == 1 for value in values)
