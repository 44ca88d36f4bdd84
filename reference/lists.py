"""Lists and dice. A triplet that a removal brings together stays."""


def remove_triplets(a_list: list[int]) -> None:
    index = 0
    while index + 2 < len(a_list):
        if a_list[index] == a_list[index + 1] == a_list[index + 2]:
            del a_list[index : index + 3]
        else:
            index += 1


def get_hand_score(list_of_dice: list[int]) -> int:
    score = 0
    runs = len(list_of_dice)
    for face in range(1, 7):
        runs = min(runs, list_of_dice.count(face))
        score += runs * face
    return score
