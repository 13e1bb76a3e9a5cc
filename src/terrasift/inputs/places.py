"""Listed places, which a study takes as its sites in place of the grid."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Places:
    """Centres in degrees, and what each is called. A place's id is its position in the lists.

    ``columns`` are the file's others, as text.
    """

    lon: list[float]
    lat: list[float]
    names: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)
