"""What a search by example says of itself."""

import numpy as np

from terrasift.report.text.formats import counted, listing, percent
from terrasift.stores.similar import Similar

TRUSTED, FAIR = 0.9, 0.7


def question(found: Similar) -> str:
    """Such as "Ground like Gale, and unlike unit mNh"."""
    titles = ([each.title for each in examples] for examples in (found.like, found.unlike))
    like, unlike = (t if len(t) < 5 else [*t[:3], f"{len(t) - 3} more"] for t in titles)
    return f"Ground like {listing(like)}" + (f", and unlike {listing(unlike)}" if unlike else "")


def trust(found: Similar) -> str:
    """How well the examples find each other."""
    if not found.held_out:
        return (
            "With one example, or one patch of ground, nothing shows how far to trust the search. "
            "Give several separate ones, and each is looked for from the others."
        )
    shares = np.array([each.outranks for each in found.held_out])
    middle = float(np.median(shares))
    verdict = "The examples have little in common here, so do not trust this search."
    if middle >= FAIR:
        verdict = f"The examples find each other {'well' if middle >= TRUSTED else 'only roughly'}."
    return (
        f"{verdict} Left out in turn, the typical one of {counted(len(shares), 'examples')} ranks "
        f"above {percent(middle, TRUSTED, FAIR)} of other ground, where chance gives 50%, and "
        f"the best tenth holds {(shares >= TRUSTED).sum() or 'none'} of them."
    )
