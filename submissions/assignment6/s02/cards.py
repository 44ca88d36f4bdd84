def faces(hand):
    return [card % 13 + 1 for card in hand]


def sorted_faces(hand):
    return sorted(faces(hand))
