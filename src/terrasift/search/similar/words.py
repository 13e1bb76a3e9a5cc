"""What a search by example says of itself."""

import numpy as np

from terrasift.pages.text.formats import area, counted, figures, listing, percent, position
from terrasift.search.similar.matches import MOST_SHARE
from terrasift.search.similar.record import Example, Part, Similar

TRUSTED, FAIR, MOST_NAMED = 0.9, 0.7, 3


def question(found: Similar) -> str:
    """Such as "Ground like Gale, and unlike unit mNh"."""
    titles = ([each.title for each in examples] for examples in (found.like, found.unlike))
    like, unlike = (t if len(t) < 5 else [*t[:3], f"{len(t) - 3} more"] for t in titles)
    return f"Ground like {listing(like)}" + (f", and unlike {listing(unlike)}" if unlike else "")


def taken(example: Example) -> str:
    """What a name was taken to stand for."""
    parcels, rows = example.study.parcels, example.rows
    size = area(parcels.area_km2[rows].sum())
    return f"{example.title} was taken as {example.taken}: {size}."


def name_of(part: Part, found: Similar) -> str:
    """The user's own, or else its position."""
    parcels, row = found.source.parcels, part.rows[len(part.rows) // 2]
    return part.name or position(parcels.lon[row], parcels.lat[row], parcels.sites.size_deg)


def inventory(found: Similar) -> str:
    """How much ground is alike, unless the cut-off leaves that unknown."""
    regions, parcels = found.regions, found.searched.parcels
    whole_km2 = parcels.area_km2[parcels.site >= 0].sum()
    if regions.empty:
        return "No ground is as alike as the cut-off asks."
    if found.searched.features.dem.listed:
        given = int((regions["example_km2"] > 0).sum())
        words = f"The cut-off takes in {len(regions):,} of the {len(parcels):,} places"
        return words + (f", with {given:,} of the examples." if given else ".")
    if is_arbitrary(found):
        return f"The most alike ground is listed in {counted(len(regions), 'regions')}."
    total, given = regions["area_km2"].sum(), regions["example_km2"].sum()
    words = (
        f"Like ground covers {area(total)}, or {figures(100 * total / whole_km2, 2)}% of the "
        f"study. It lies in {counted(len(regions), 'regions')}"
    )
    return words + (f", and includes {area(given)} of the examples." if given else ".")


def is_arbitrary(found: Similar) -> bool:
    """Whether neither the user nor the examples set the cut-off."""
    return not found.is_share_given and 2 * _recovered(found) <= len(found.held_out)


def _recovered(found: Similar) -> int:
    return sum(1 - each.outranks <= found.other_share + 1e-3 for each in found.held_out)


def cut_off(found: Similar) -> str:
    """Why that much, and no more."""
    tried, recovered = len(found.held_out), _recovered(found)
    words = f"recovers {recovered or 'none'} of {counted(tried, 'examples')}"
    if found.is_share_given:
        said = "The cut-off gives the share that was asked for"
        return f"{said}, and {words} when each is left out." if tried else f"{said}."
    if not tried:
        return (
            "One example cannot show where likeness ends, so the cut-off is arbitrary: do not "
            "quote how much there is."
        )
    if not is_arbitrary(found):
        return f"The outlines are drawn where the search {words}, each left out in turn."
    return (
        f"The cut-off stops at the best {percent(MOST_SHARE)} of other ground, and {words} when "
        "each is left out. So it is arbitrary: do not quote how much there is."
    )


def trust(found: Similar) -> str:
    """How well the examples find each other."""
    if not found.held_out:
        return (
            "With one example, or one patch of ground, nothing shows how far to trust the search. "
            "Give several separate ones, and each is looked for from the others."
        )
    shares = np.array([each.outranks for each in found.held_out])
    lost = [name_of(each.part, found) for each in found.held_out if each.outranks < FAIR]
    good = int((shares >= TRUSTED).sum())
    verdict = "The examples find each other only roughly."
    if 2 * len(lost) >= len(shares) or (lost and not good):
        verdict = "The examples have little in common here, so do not trust this search."
    elif lost:
        verdict = "Only some of the examples find each other."
    elif 2 * good > len(shares):
        verdict = "The examples find each other well."
    words = (
        f"{verdict} Left out in turn, {good or 'none'} of the {len(shares)} "
        f"{'ranks' if good <= 1 else 'rank'} in the best tenth of the ground."
    )
    if len(lost) > MOST_NAMED:
        return f"{words} Of the rest, {len(lost)} rank little better than chance, or worse."
    if lost:
        verb = "ranks" if len(lost) == 1 else "rank"
        return f"{words} {listing(lost)} {verb} little better than chance, or worse."
    return words
