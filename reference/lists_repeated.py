"""The other reading of remove_triplets: a triplet that a removal brings together goes too."""


def remove_triplets(a_list: list[int]) -> None:
    kept = []
    for number in a_list:
        kept.append(number)
        if kept[-3:] == [number, number, number]:
            del kept[-3:]
    a_list[:] = kept
