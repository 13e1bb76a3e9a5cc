"""What the audit gives to a report."""

from functools import partial

from terrasift.audit.pages.audit import shown_mismatches, write_audit_page
from terrasift.audit.pages.map_layers import audit_layers
from terrasift.audit.pages.study import Audited
from terrasift.audit.pages.unit import unit_galleries, write_unit_page
from terrasift.audit.record import Audit
from terrasift.audit.words import contact_tally, left_out_of_map, recognition
from terrasift.pages.report import Chapter
from terrasift.pages.study import ShownStudy


def audit_chapter(study: ShownStudy, audit: Audit | None, level: float) -> Chapter:
    """Its own page, a page for each unit, and its layers. Nothing, where no site has a unit."""
    if audit is None:
        return Chapter(shared={"audit": None, "mismatches": []})
    audited = Audited(study, audit, level)
    galleries = unit_galleries(audited)
    unit_pages = [partial(write_unit_page, audited, code, own) for code, own in galleries.items()]
    findings = {
        "left_out": left_out_of_map(audit, study.mapped),
        "recognition": recognition(audit),
        "contacts": contact_tally(audit),
    }
    return Chapter(
        shared={
            "audit": audit,
            "mismatches": shown_mismatches(audited),
            "audit_findings": findings,
            "split_units": [study.units[code] for code, own in galleries.items() if len(own) > 1],
        },
        pages=[partial(write_audit_page, audited), *unit_pages],
        pictured=[row for own in galleries.values() for rows in own for row in rows],
        layers=partial(audit_layers, audited),
    )
