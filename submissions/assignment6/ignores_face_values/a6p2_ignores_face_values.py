def isStraight(hand):
    copy = hand[:]
    copy.sort()
    flag = True
    for i in range(1, len(copy)):
        if copy[i] != copy[i - 1] + 1:
            flag = False
    return flag
