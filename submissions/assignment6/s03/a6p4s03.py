def isStraight(hand):
    hand = hand[:]
    for i in range(len(hand)):
        hand[i] = hand[i] % 13 + 1
    if max(hand) - min(hand) != len(hand) - 1:
        return False
    for value in hand:
        if hand.count(value) > 1:
            return False
    return True


for hand in [[14, 0, 28, 42, 4], [1, 2, 2, 4, 5]]:
    print(hand, isStraight(hand))
input("Press Enter to finish")
