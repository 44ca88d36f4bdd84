def isStraight(hand):
    copy = hand
    for i in range(len(copy)):
        copy[i] = copy[i] % 13 + 1
    copy.sort()
    flag = True
    for i in range(1, len(copy)):
        if copy[i] != copy[i - 1] + 1:
            flag = False
    return flag
