"""The audit on the map: mismatches, contacts by their contrast, and kinds within a unit."""

import numpy as np

from terrasift.report.figures.palette import KINDS, RAMP
from terrasift.report.maps.map_files import MapFiles
from terrasift.report.maps.map_layer import Entry, MapLayer, Pin
from terrasift.report.maps.study_layers import UNITS, unit_entries
from terrasift.report.study import ReportedStudy
from terrasift.stores.audit import Audit, Contact

STRONG, CLEAR = 4, 2
CONTACT_KEY = (
    Entry(0, "#7a0177", f"Beats chance; contrast {STRONG} or more", width=3.2),
    Entry(1, "#d62f7e", f"Beats chance; contrast {CLEAR} to {STRONG}", width=2.2),
    Entry(2, "#e08214", f"Beats chance; contrast under {CLEAR}", width=1.5),
    Entry(3, "#1c5fb0", "No more contrast than chance gives", width=1.3, dashed=True),
    Entry(4, "#55595f", "Too short to test", width=0.6),
)


def audit_layers(study: ReportedStudy, files: MapFiles) -> list[MapLayer]:
    """None without a map."""
    audit, ground = study.audit, study.footprints
    if audit is None or ground is None:
        return []
    predicted, entries = audit.prediction.unit, unit_entries(study)
    files.add_array("looks-like", predicted)
    files.add_array("mismatch", np.where(audit.flagged, predicted, -1))
    files.add_quantity("probability", 100 * audit.prediction.probability)
    is_split = np.isin(study.codes, study.codes[audit.kinds.kind > 1])
    files.add_array("parts", np.where(is_split, audit.kinds.kind, audit.kinds.halves))

    def keyed(name: str, title: str, codes: np.ndarray, note: str, **more: object) -> MapLayer:
        key = tuple(entry for entry in entries if entry.value in set(np.unique(codes)))
        return MapLayer(name, title, UNITS, note, name, key=key, has_symbols=True, **more)  # type: ignore[arg-type]

    pins = [
        Pin(ground.lon[m.heart], ground.lat[m.heart], str(n), value=m.looks_like)
        for n, m in enumerate(audit.mismatches, 1)
    ]
    layers = [
        keyed(
            *("looks-like", "Unit that each site looks like", predicted),
            "Predicted from the rest of the map, however unsure.",
            told="Looks like",
        ),
        MapLayer(
            *("probability", "How sure that is", UNITS),
            note="How often such a prediction is the mapped unit.",
            data="probability",
            ramp=RAMP,
            stops=(0, 25, 50, 75, 100),
            units="%",
            told="With probability",
            relief=0.6,
        ),
        keyed(
            *("mismatch", "Mismatches", predicted[audit.flagged]),
            "Sites that confidently look like another unit than the mapped one, in that "
            "other's colour.",
            outline=("#0b3d91", 2),
            pins=tuple(pins),
        ),
    ]
    return layers + ([_contacts(audit, study.level, files)] if audit.contacts else [])


def kinds_layer(code: int, symbol: str, words: list[str], is_split: bool) -> MapLayer:
    """One unit's kinds, or else the halves in which it would split."""
    noun = "Kind" if is_split else "Half"
    key = tuple(Entry(n, KINDS[n - 1], said, f"{noun} {n}") for n, said in enumerate(words, 1))
    title = f"Kinds of terrain in {symbol}" if is_split else f"Where {symbol} would split"
    note = "" if is_split else "Chance could give this split."
    return MapLayer("kinds", title, "This unit", note, "parts", key=key, only=("site-units", code))


def contact_class(contact: Contact, level: float) -> int:
    """Its place in the key."""
    if np.isnan(contact.q_value):
        return 4
    return (
        3
        if contact.q_value > level
        else int(contact.contrast < STRONG) + int(contact.contrast < CLEAR)
    )


def _contacts(audit: Audit, level: float, files: MapFiles) -> MapLayer:
    sizes = [np.bincount(contact.trace.lines) for contact in audit.contacts]
    classes = np.repeat([contact_class(c, level) for c in audit.contacts], list(map(len, sizes)))
    starts = np.concatenate([[0], *sizes]).cumsum()
    points = np.concatenate([contact.trace.points for contact in audit.contacts])
    # The edges of Equal Earth are at 180, so a line that ends there is kept on its own side.
    is_west = np.repeat(np.maximum.reduceat(points[:, 0], starts[:-1]) > 180, np.diff(starts))
    points[:, 0] = np.where(
        is_west, np.maximum(points[:, 0], 180.0001), np.minimum(points[:, 0], 179.9999)
    )
    files.add("contacts", {"starts": starts.tolist(), "values": classes.tolist()})
    files.add_array("contacts-points", points.astype("<f4"))
    note = (
        "Contrast is the step across a contact, where 1 is the scatter from site to site. "
        "A contact "
        "with no expression may still be real."
    )
    return MapLayer(
        "contacts", "Contacts", UNITS, note, key=CONTACT_KEY, lines="contacts", relief=0.5
    )
