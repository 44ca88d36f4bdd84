from cards import sorted_faces


def isStraight(hand):
    values = sorted_faces(hand)
    for previous, value in zip(values, values[1:]):
        if value - previous != 1:
            return False
    return True
