def remove_triplets(a_list):
    """Take every three equal numbers that are side by side out of a_list itself."""


def get_hand_score(list_of_dice):
    """Return the sum of the dice that are in runs starting from 1."""
    return 0


def test_remove_triplets():
    a_list = [6, 6, 6, 7, 6, 6, 6, 6, 6]
    remove_triplets(a_list)
    print("Should be [7, 6, 6]:", a_list)


def test_get_hand_score():
    print("Should be 21:", get_hand_score([5, 3, 2, 2, 6, 4, 5, 1, 4]))


test_remove_triplets()
test_get_hand_score()
