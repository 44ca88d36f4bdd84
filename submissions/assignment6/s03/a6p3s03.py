def isStraight(hand):
    hand = hand[:]
    for i in range(len(hand)):
        hand[i] = hand[i] % 13 + 1
    hand.sort()
    return hand == list(range(min(hand), min(hand) + len(hand)))


for hand in [[14, 0, 28, 42, 4], [1, 2, 2, 4, 5]]:
    print(hand, isStraight(hand))
