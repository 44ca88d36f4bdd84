def isStraight(hand):
    hand = hand[:]
    for i in range(len(hand)):
        hand[i] = hand[i] % 13 + 1
    hand.sort()
    i = 1
    while i < len(hand) and hand[i] == hand[i - 1] + 1:
        i += 1
    return i == len(hand)


for hand in [[14, 0, 28, 42, 4], [1, 2, 2, 4, 5]]:
    print(hand, isStraight(hand))
