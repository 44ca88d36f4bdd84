"""Listing one attempt, wherever it is kept."""

from grader.intake.entries import HandIn
from grader.intake.folders import list_path
from grader.intake.items import Listing, Unreadable, cause


def list_hand_in(listing: Listing, hand_in: HandIn) -> None:
    """Add an attempt's files to the listing, without opening the archives among them."""
    members = [(part.member, part.name) for part in hand_in.parts if part.member is not None]
    if not members:
        for part in hand_in.parts:
            list_path(listing, part.path, part.name)
        return
    from grader.intake.archives import list_members, open_download

    try:
        archive = open_download(hand_in.parts[0].path)
        infos = archive.infolist()
        list_members(listing, archive, [(infos[member], name) for member, name in members], "The hand-in")
    except (Unreadable, OSError, IndexError) as error:
        listing.refused.append(f"The class's zip can no longer be read: {cause(error)}.")
