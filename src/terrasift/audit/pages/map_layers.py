"""The audit on the map: mismatches, contacts by their answers, and kinds within a unit."""

from dataclasses import replace

import numpy as np

from terrasift.audit.pages.study import Audited
from terrasift.audit.record import SUPPORTED, Answer, Audit, Contact
from terrasift.audit.words import ANSWERS, mismatch_in_words
from terrasift.ground.outlines.record import PARTS_PER_UNIT
from terrasift.pages.figures.palette import KINDS, RAMP
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import UNITS, Entry, MapLayer, Pin
from terrasift.pages.maps.unit_layers import unit_entries
from terrasift.pages.study import ShownStudy

# A line has the place of its answer in ``ANSWERS``, or else this.
CLEAR_STRETCH = len(ANSWERS)
CONTACT_KEY = (
    Entry(0, "#7a0177", "Shows in the ground", width=1.6),
    Entry(1, "#c2410c", "Shows weakly", width=0.9),
    Entry(CLEAR_STRETCH, "#c2410c", "A clear stretch of a weak contact", width=2.2),
    Entry(2, "#1c5fb0", "Does not show", width=1.3, dashed=True),
    Entry(3, "#55595f", ANSWERS[Answer.UNTESTED], width=0.6),
)


def audit_layers(audited: Audited, ground_map: GroundMap) -> list[MapLayer]:
    """What the ground looks like, where that is not what is mapped, and the contacts."""
    study = audited.study
    audit, files = audited.audit, ground_map.files
    files.add_array("site-looks-like", audit.by_site.unit)
    files.add_quantity("probability", 100 * audit.by_site.probability)
    ground_map.add_groups(audited.part_groups)

    pins, key = [], []
    for n, found in enumerate(audit.mismatches, 1):
        mapped, taken = study.units[found.mapped_as], study.units[found.looks_like]
        pins.append(Pin(found.lon, found.lat, str(n), value=n))
        key.append(
            Entry(
                n,
                taken.colour,
                mismatch_in_words(mapped.symbol, taken.symbol, found.probability),
                str(n),
            )
        )
    layers = [
        *_looks_like(study, audit, ground_map),
        MapLayer(
            id="probability",
            title="How likely that match is, by site",
            group=UNITS,
            note="How often such a best match is the mapped unit.",
            data="probability",
            ramp=RAMP,
            stops=(0, 25, 50, 75, 100),
            units="%",
            told="How likely",
            relief=0.6,
        ),
        MapLayer(
            id="mismatch",
            title="Mismatches",
            group=UNITS,
            note="Ground that fits its mapped unit poorly, in the colour of its best match.",
            data="mismatches",
            raster=ground_map.add_groups(audited.mismatch_groups),
            key=tuple(key),
            told="Mismatch",
            outline=("#0b3d91", 2),
            outlined="mismatch",
            pins=tuple(pins),
        ),
    ]
    return layers + ([_contacts(audit, files)] if audit.contacts else [])


def kinds_layer(study: ShownStudy, code: int, words: list[str], is_split: bool) -> MapLayer:
    """One unit's kinds, or else the halves in which it would split."""
    noun, symbol = "Kind" if is_split else "Group", study.units[code].symbol
    key = tuple(
        Entry(code * PARTS_PER_UNIT + n, KINDS[n - 1], said, f"{noun} {n}")
        for n, said in enumerate(words, 1)
    )
    title = f"Kinds of terrain in {symbol}" if is_split else f"Where {symbol} would split"
    note = "" if is_split else "Chance could give this split."
    return MapLayer("kinds", title, "This unit", note, "parts", bool(study.site_km2), key)


def _looks_like(study: ShownStudy, audit: Audit, ground_map: GroundMap) -> list[MapLayer]:
    """Parcels are drawn, and a chosen site tells what it looks like as a whole."""
    present = set(np.unique(audit.by_parcel.unit))
    by_site = MapLayer(
        id="looks-like",
        title="Unit that best matches the ground",
        group=UNITS,
        note="Predicted from the rest of the map, however unsure.",
        data="site-looks-like",
        key=tuple(entry for entry in unit_entries(study) if entry.value in present),
        has_symbols=True,
        told="Best match",
    )
    if audit.looks_like is None:
        return [by_site]
    for view in ground_map.views:
        codes = view.looked_up(audit.looks_like.rows_at)
        ground_map.files.add_codes(f"{view.name}-looks-like", codes)
    drawn = replace(by_site, data="looks-like", raster=True, told="")
    return [drawn, replace(by_site, id="site-looks-like", group="")]


def _line_classes(contact: Contact) -> np.ndarray:
    """Every stretch has its contact's answer, so the map says what the tables do."""
    is_clear = (contact.support == SUPPORTED) & (contact.answer is Answer.WEAKLY)
    return np.where(is_clear, CLEAR_STRETCH, list(ANSWERS).index(contact.answer))


def _contacts(audit: Audit, files: MapFiles) -> MapLayer:
    sizes = [np.bincount(contact.trace.lines) for contact in audit.contacts]
    classes = np.concatenate([_line_classes(contact) for contact in audit.contacts])
    owners = np.repeat(np.arange(len(sizes)), [*map(len, sizes)])
    starts = np.concatenate([[0], *sizes]).cumsum()
    points = np.concatenate([contact.trace.points for contact in audit.contacts])
    # The edges of Equal Earth are at 180, so a line that ends there is kept on its own side.
    is_west = np.repeat(np.maximum.reduceat(points[:, 0], starts[:-1]) > 180, np.diff(starts))
    points[:, 0] = np.where(
        is_west, np.maximum(points[:, 0], 180.0001), np.minimum(points[:, 0], 179.9999)
    )
    files.add(
        "contacts",
        {"starts": starts.tolist(), "values": classes.tolist(), "owners": owners.tolist()},
    )
    files.add_array("contacts-points", points.astype("<f4"))
    note = "A contact that the ground does not show may still be real."
    return MapLayer(
        "contacts", "Contacts", UNITS, note, key=CONTACT_KEY, lines="contacts", relief=0.5
    )
