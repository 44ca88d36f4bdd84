from cards import faces


def isStraight(hand):
    values = faces(hand)
    all_different = all(values.count(value) == 1 for value in values)
    return all_different and max(values) - min(values) + 1 == len(values)
