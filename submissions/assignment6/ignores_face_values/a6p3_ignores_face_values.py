def isStraight(hand):
    copy = hand[:]
    copy.sort()
    test = list(range(copy[0], copy[0] + len(copy)))
    if test == copy:
        return True
    else:
        return False
