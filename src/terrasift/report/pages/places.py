"""The page of a study's listed places."""

from terrasift.report.pages.report import Report
from terrasift.report.study import ReportedStudy


def pictured_places(study: ReportedStudy) -> list[int]:
    """The rows that get a picture."""
    return []


def write_places_page(report: Report) -> None:
    """Write places.html."""
