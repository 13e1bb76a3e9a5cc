"""Which body a coordinate system belongs to, and the one radius used for it."""

from dataclasses import dataclass
from functools import cache

from pyproj import CRS
from pyproj.crs import GeographicCRS
from pyproj.crs.datum import CustomDatum, CustomEllipsoid, PrimeMeridian
from pyproj.database import get_codes

# Wide enough for Mars's polar radius (0.6% short), too narrow to confuse Mercury with Callisto.
RADIUS_TOLERANCE = 0.007


@dataclass(frozen=True)
class Body:
    """A sphere. ``iau_code`` is that of its IAU 2015 coordinate system, if it has one."""

    name: str
    radius_m: float
    iau_code: str = ""

    @classmethod
    @cache
    def of_radius(cls, name: str, radius_m: float) -> "Body":
        """The IAU's body of this radius, or else a sphere with this name."""
        stated = cls(name, radius_m)
        nearest = min(_iau_bodies(), key=lambda body: abs(body.radius_m / radius_m - 1))
        return nearest if nearest.matches(stated) else stated

    @property
    def gazetteer_name(self) -> str:
        """Its name, if that is the IAU's."""
        return self.name if self.iau_code else ""

    def __str__(self) -> str:
        return f"{self.name} (radius {self.radius_m / 1000:,.0f} km)"

    def matches(self, other: "Body") -> bool:
        """Whether both are the same body, though their files may state different spheres."""
        return abs(other.radius_m / self.radius_m - 1) < RADIUS_TOLERANCE

    def crs(self) -> CRS:
        """Planetocentric longitude and latitude on this sphere."""
        if self.iau_code:
            return CRS.from_authority("IAU_2015", self.iau_code)
        sphere = CustomEllipsoid(name=self.name, radius=self.radius_m)
        # By its code, as a search by name takes half a second.
        datum = CustomDatum(self.name, sphere, PrimeMeridian.from_epsg(8901))
        return GeographicCRS(name=self.name, datum=datum)


def stated_radius_m(crs: CRS) -> float:
    """The equatorial radius that a coordinate system itself states."""
    assert crs.ellipsoid is not None
    return crs.ellipsoid.semi_major_metre


def body_of(crs: CRS) -> Body:
    """The IAU body with this radius, or else the coordinate system's own sphere.

    Products for one body state slightly different spheres, and the site grid must not follow them.
    """
    assert crs.ellipsoid is not None
    name = crs.ellipsoid.name
    return Body.of_radius(
        "Unnamed body" if name in ("unknown", "unnamed") else name, stated_radius_m(crs)
    )


@cache
def _iau_bodies() -> list[Body]:
    # Codes are the NAIF number followed by two digits, of which 00 is the sphere.
    codes = sorted(code for code in get_codes("IAU_2015", "CRS") if code.endswith("00"))
    systems = {code: CRS.from_authority("IAU_2015", code) for code in codes}
    return [
        Body(crs.name.split(" (")[0], stated_radius_m(crs), code) for code, crs in systems.items()
    ]
