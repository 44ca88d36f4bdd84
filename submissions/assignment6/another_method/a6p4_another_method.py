def face_values(cards):
    values = []
    for card in cards:
        values.append(card % 13 + 1)
    return values


def isStraight(hand):
    copy = face_values(hand)
    return max(copy) - min(copy) == len(copy) - 1 and len(set(copy)) == len(copy)
