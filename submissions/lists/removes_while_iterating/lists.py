def remove_triplets(a_list):
    for index, number in enumerate(a_list):
        if a_list[index:index + 3] == [number, number, number]:
            del a_list[index:index + 3]


def get_hand_score(list_of_dice):
    dice = list_of_dice[:]
    score = 0
    while 1 in dice:
        wanted = 1
        while wanted in dice:
            dice.remove(wanted)
            score = score + wanted
            wanted = wanted + 1
    return score
