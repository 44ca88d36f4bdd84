def remove_triplets(a_list):
    result = []
    i = 0
    while i < len(a_list):
        if a_list[i:i + 3] == [a_list[i]] * 3:
            i += 3
        else:
            result.append(a_list[i])
            i += 1
    return result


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
