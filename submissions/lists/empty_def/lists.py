def remove_triplets(a_list):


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
