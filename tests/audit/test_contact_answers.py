"""Each contact has one answer, which its stretches never contradict."""

from dataclasses import replace

import numpy as np
import pytest

from terrasift.audit.record import Audit, Contact
from terrasift.audit.words import contact_tally

NAN = np.nan


def contact(q_value, stretch_p_values):
    """Its stretches are 10 km long."""
    return Contact(
        trace=None,
        pairs=None,
        contrast=1,
        p_value=q_value,
        q_value=q_value,
        passes=q_value <= 0.05,
        stretch_km=np.full(len(stretch_p_values), 10.0),
        stretch_p_values=np.array(stretch_p_values),
    )


CASES = [
    (contact(0.01, [0.01, 0.02, 0.6]), "yes", 30, 20),
    (contact(0.01, [0.01, NAN, NAN, NAN]), "yes", 10, 10),
    (contact(0.01, [NAN, NAN]), "yes", 0, 0),
    (contact(0.01, [0.01, 0.3, 0.6]), "weakly", 30, 10),
    (contact(0.01, [0.2, 0.3]), "weakly", 20, 0),
    (contact(0.08, [0.04]), "no", 10, 0),
    (contact(NAN, [NAN]), "untested", 0, 0),
]


@pytest.mark.parametrize(("found", "answer", "tested_km", "supported_km"), CASES)
def test_the_whole_line_decides_and_untested_length_counts_neither_way(
    found, answer, tested_km, supported_km
):
    assert (found.answer, found.tested_km, found.supported_km) == (answer, tested_km, supported_km)


def test_the_tally_counts_each_answer():
    def tally(cases):
        return contact_tally(replace(Audit.empty(0, 0, 0), contacts=[each[0] for each in cases]))

    assert tally(CASES) == (
        "Of 7 contacts, 6 are long enough to test. The ground shows 3 clearly and 2 weakly. "
        "It does not show the other 1."
    )
    assert tally(CASES[-2:]).endswith("1 is long enough to test. The ground does not show it.")
    assert tally(CASES[-1:]) == "Of 1 contact, none is long enough to test."
