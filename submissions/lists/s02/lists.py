def find_triplet(numbers):
    for start in range(len(numbers) - 2):
        if numbers[start:start + 3] == [numbers[start]] * 3:
            return start
    return -1


def remove_triplets(a_list):
    # Start again after each removal, in case it made a new triplet.
    start = find_triplet(a_list)
    if start != -1:
        del a_list[start:start + 3]
        remove_triplets(a_list)


def get_hand_score(list_of_dice):
    total = 0
    for run in range(list_of_dice.count(1)):
        for face in [1, 2, 3, 4, 5, 6]:
            if face not in list_of_dice:
                break
            list_of_dice.remove(face)
            total += face
    return total


def test_remove_triplets():
    a_list = [1, 1, 1, 4, 4, 4, 1, 1, 1]
    remove_triplets(a_list)
    print("4.", a_list)


test_remove_triplets()
