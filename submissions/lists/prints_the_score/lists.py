def remove_triplets(a_list):
    i = 0
    while i < len(a_list) - 2:
        if a_list[i] == a_list[i + 1] and a_list[i] == a_list[i + 2]:
            a_list.pop(i)
            a_list.pop(i)
            a_list.pop(i)
        else:
            i = i + 1


def get_hand_score(list_of_dice):
    dice = list_of_dice[:]
    score = 0
    while 1 in dice:
        wanted = 1
        while wanted in dice:
            dice.remove(wanted)
            score = score + wanted
            wanted = wanted + 1
    print(score)
