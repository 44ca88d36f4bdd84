import cards


def isStraight(hand):
    values = cards.sorted_faces(hand)
    return values == [values[0] + step for step in range(len(hand))]
