"""Problem 3: sort the face values and compare them with a range."""


def isStraight(hand: list[int]) -> bool:
    values = sorted(card % 13 + 1 for card in hand)
    lowest = min(values)
    return values == list(range(lowest, lowest + len(values)))
