def face_values(cards):
    values = []
    for card in cards:
        values.append(card % 13 + 1)
    return values


def isStraight(hand):
    copy = face_values(hand)
    if max(copy) - min(copy) == len(copy) - 1:
        unique = 0
        for value in copy:
            if copy.count(value) == 1:
                unique = unique + 1
        return unique == len(copy)
    return False
