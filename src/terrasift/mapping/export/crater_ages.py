"""The ages that a study's craters suggest for a draft's units. They never replace the mapper's."""

from dataclasses import dataclass, replace
from pathlib import Path

from markupsafe import Markup

from terrasift.ages import words
from terrasift.ages.drawn_units import date_units
from terrasift.ages.pages.counts import shown_count, write_counts
from terrasift.ages.record import Ages
from terrasift.ages.tables import ages_table
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.gems_tables import Tables
from terrasift.pages.folder import Folder
from terrasift.runtime.text_files import write_csv

TABLE = "draft_ages.csv"


@dataclass(frozen=True)
class SuggestedAges:
    """``given`` are the mapper's own, by symbol."""

    ages: Ages
    given: dict[str, str]

    @classmethod
    def of(cls, draft: Draft, tables: Tables, source: CraterSource) -> "SuggestedAges":
        """From the craters on each unit's polygons."""
        polygons = draft.polygons[draft.polygons["id"] > 0]
        shapes, codes = polygons["geometry"].to_numpy(), polygons["id"].to_numpy() - 1
        symbols = [unit.symbol for unit in draft.labels.units]
        rows = [each.fields for each in tables[gems.UNITS.name] if gems.MAP_UNIT in each.fields]
        given = {row[gems.MAP_UNIT]: str(row.get("Age", "")) for row in rows}
        return cls(date_units(draft.study, source, shapes, codes, symbols), given)

    def added_to(self, tables: Tables) -> Tables:
        """In a field of their own, in the description of map units."""
        said = {each.name: words.suggestion(each, self.ages) for each in self.ages.dated}
        units = []
        for each in tables[gems.UNITS.name]:
            age = said.get(each.fields.get(gems.MAP_UNIT, ""))
            fields = {**each.fields, gems.SUGGESTED_AGE: age}
            units.append(replace(each, fields=fields) if age else each)
        return tables | {gems.UNITS.name: units}

    def write_table(self, folder: Path) -> None:
        """With the columns of a study's ages.csv."""
        write_csv(ages_table(self.ages, self.given), folder / TABLE)

    def section(self, folder: Folder) -> Markup:
        """For the draft's page. It writes the files that it links to."""
        write_counts(self.ages, folder)
        return folder.rendered(
            "suggested-ages.html",
            ages=self.ages,
            given=self.given,
            age_words=words,
            counts=[shown_count(each, self.ages, folder) for each in self.ages.dated],
            table=TABLE,
        )
