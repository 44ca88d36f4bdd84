def face_values(cards):
    values = []
    for card in cards:
        values.append(card % 13 + 1)
    return values


def isStraight(hand):
    copy = face_values(hand)
    copy.sort()
    flag = True
    for i in range(1, len(copy)):
        if copy[i] != copy[i - 1] + 1:
            flag = False
    return flag
