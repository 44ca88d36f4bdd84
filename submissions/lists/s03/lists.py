from collections import Counter
from itertools import accumulate, groupby


def remove_triplets(numbers):
    numbers[:] = [n for n, same in groupby(numbers) for _ in range(len(list(same)) % 3)]


def get_hand_score(dice):
    counts = Counter(dice)
    runs = accumulate((counts[face] for face in range(1, 7)), min)
    return sum(face * count for face, count in enumerate(runs, 1))


throws = input("Your dice, with spaces between them: ")
print("Score:", get_hand_score([int(die) for die in throws.split()]))
