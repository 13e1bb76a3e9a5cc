"""A study's findings, sorted into the parts that each subject's pages take."""

from dataclasses import dataclass
from functools import cached_property

from terrasift.audit.record import Audit
from terrasift.ground.sites.named_places import names_for
from terrasift.novelty.pages.study import Judged
from terrasift.pages.study import ShownStudy
from terrasift.report.findings import Findings
from terrasift.report.options import ReportOptions


@dataclass(frozen=True)
class ReportedStudy:
    """All that a report and the GIS files are written from."""

    findings: Findings
    options: ReportOptions

    @cached_property
    def study(self) -> ShownStudy:
        """The sites, the map and the clusters."""
        found = self.findings
        is_table = found.features.source == "table"
        return ShownStudy(
            features=found.features,
            mapped=found.units,
            clusters=found.clusters,
            outlines=found.outlines,
            names=names_for(found.features, None if is_table else self.options.names),
            has_legend=bool(self.options.units.geology.legend),
        )

    @cached_property
    def judged(self) -> Judged:
        """The verdicts and the anomalies."""
        found = self.findings
        return Judged(self.study, found.verdicts, found.anomalies, self.options.verdicts)

    @property
    def audit(self) -> Audit | None:
        """The audit, if a site has a unit."""
        return self.findings.audit if self.findings.units.sites.any() else None
