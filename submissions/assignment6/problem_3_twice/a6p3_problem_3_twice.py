def face_values(cards):
    values = []
    for card in cards:
        values.append(card % 13 + 1)
    return values


def isStraight(hand):
    copy = face_values(hand)
    copy.sort()
    test = list(range(copy[0], copy[0] + len(copy)))
    if test == copy:
        return True
    else:
        return False
