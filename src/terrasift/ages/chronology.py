"""From a count of craters to a model age, on Mars and the Moon.

A production function gives the number of craters above each diameter, as a share of N(1), and a
chronology function gives N(1) at each age. The coefficients and the epochs' boundaries are those
of the papers that each chronology cites, as craterstats 3.2.1 lists them in its functions.txt.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike
from scipy.special import gammaincinv, xlogy

# Ages are sought up to this, as craterstats seeks them.
OLDEST_GA = 5.0
# Each end of a 95% interval is wrong this often.
TAIL = 0.025
BOMBARDMENT_DECAY_PER_GA = 6.93
AGE_STEPS = 2000


@dataclass(frozen=True)
class Chronology:
    """Densities are per km², ages in Ga and diameters in km.

    ``production`` has the coefficients of log N in powers of log D, from the first power up, and
    holds over ``diameters_km``. N(1) is ``early`` (exp(6.93 t) - 1) + ``steady`` t. ``epochs`` run
    from the youngest. Their boundaries are stated either as ``boundary_counts``, each a diameter
    and the craters above it per million km², or as ``boundary_ages``. ``marks`` pairs each diameter
    by which the field tells old ground with the youngest epoch that it is used for.
    ``equilibrium`` is the log of N(1), and the slope, of ground that can hold no more craters.
    """

    name: str
    body: str
    production: tuple[float, ...]
    diameters_km: tuple[float, float]
    early: float
    steady: float
    epochs: tuple[str, ...]
    marks: tuple[tuple[float, str], ...]
    equilibrium: tuple[float, float]
    described: str
    references: tuple[str, ...]
    boundary_counts: tuple[tuple[float, float], ...] = ()
    boundary_ages: tuple[float, ...] = ()

    def share_above(self, diameter_km: ArrayLike) -> np.ndarray:
        """N(D) / N(1)."""
        return 10 ** polyval(np.log10(diameter_km), (0, *self.production))

    def share_between(self, from_km: float, to_km: float) -> float:
        """The same for the craters between two diameters."""
        return float(self.share_above(from_km) - self.share_above(to_km))

    def n1_at(self, age_ga: ArrayLike) -> np.ndarray:
        """The craters of 1 km and more that ground of this age has gathered."""
        age_ga = np.asarray(age_ga)
        return self.early * np.expm1(BOMBARDMENT_DECAY_PER_GA * age_ga) + self.steady * age_ga

    def age_at(self, n1: ArrayLike) -> np.ndarray:
        """The inverse of that."""
        return np.interp(np.asarray(n1), *self._curve)

    def model_age(self, craters: int, exposure_km2: float) -> tuple[float, float, float]:
        """The median age and its 95% interval, by the Poisson timing of Michael et al. (2016).

        The exposure is the area times the fitted diameters' share of N(1). Before the count, every
        age is taken to be as likely.
        """
        first, last = self.age_at(gammaincinv(craters + 1, [1e-12, 1 - 1e-9]) / exposure_km2)
        edges = np.linspace(first, last, AGE_STEPS + 1)
        expected = exposure_km2 * self.n1_at((edges[1:] + edges[:-1]) / 2)
        log_likelihood = xlogy(craters, expected) - expected
        below = np.append(0, np.exp(log_likelihood - log_likelihood.max()).cumsum())
        age, low, high = np.interp([0.5, TAIL, 1 - TAIL], below / below[-1], edges).tolist()
        return age, low, high

    def oldest_age(self, craters: int, exposure_km2: float) -> float:
        """The age beyond which so few craters would be seen less than once in forty times."""
        return float(self.age_at(count_interval(craters)[1] / exposure_km2))

    @cached_property
    def boundaries_ga(self) -> np.ndarray:
        """The age of the base of each epoch but the oldest."""
        if self.boundary_ages:
            return np.array(self.boundary_ages)
        diameters, densities = np.transpose(self.boundary_counts)
        return self.age_at(densities / 1e6 / self.share_above(diameters))

    def epoch_at(self, age_ga: float) -> int:
        """The place in ``epochs`` of an age."""
        return int(np.searchsorted(self.boundaries_ga, age_ga))

    @cached_property
    def _curve(self) -> tuple[np.ndarray, np.ndarray]:
        ages = np.linspace(0, OLDEST_GA, 10_001)
        return self.n1_at(ages), ages


def count_interval(craters: int) -> tuple[float, float]:
    """The exact 95% interval of a Poisson mean."""
    low = gammaincinv(craters, TAIL) if craters else 0.0
    return float(low), float(gammaincinv(craters + 1, 1 - TAIL))


MARS = Chronology(
    name="Mars, Neukum-Ivanov (2001)",
    body="Mars",
    production=(
        *(-3.197453, 1.256814, 0.7915374, -0.4860814, -0.3630098, 0.1015683),
        *(0.06755923, -0.01180639, -0.004753462, 6.232845e-4, 5.805492e-5),
    ),
    diameters_km=(0.015, 362.0),
    early=3.22e-14,
    steady=4.875e-4,
    epochs=(
        *("Late Amazonian", "Middle Amazonian", "Early Amazonian"),
        *("Late Hesperian", "Early Hesperian"),
        *("Late Noachian", "Middle Noachian", "Early Noachian"),
    ),
    boundary_counts=((1, 160), (1, 600), (1, 2100), (5, 125), (5, 200), (16, 100), (16, 200)),
    marks=((1, "Middle Amazonian"), (5, "Early Hesperian"), (16, "Middle Noachian")),
    equilibrium=(-1.14, -1.83),
    described="the production function of Ivanov (2001) and the chronology of Hartmann and Neukum "
    "(2001). Epochs are bounded by crater densities, as in Michael (2013). The line of equilibrium "
    "is that of Hartmann (1984)",
    references=(
        "Hartmann, W. K. (1984). Does crater saturation equilibrium occur in the Solar System? "
        "Icarus 60, 56-74.",
        "Hartmann, W. K. and Neukum, G. (2001). Cratering chronology and the evolution of Mars.",
        "Ivanov, B. A. (2001). Mars/Moon cratering rate ratio estimates.",
        "Michael, G. (2013). Planetary surface dating from crater size-frequency distribution "
        "measurements: multiple resurfacing episodes and differential isochron fitting.",
    ),
)
MOON = Chronology(
    name="Moon, Neukum et al. (2001)",
    body="Moon",
    production=(
        *(-3.557528, 0.781027, 1.021521, -0.156012, -0.444058, 0.019977),
        *(0.086850, -0.005874, -0.006809, 8.25e-4, 5.54e-5),
    ),
    diameters_km=(0.01, 300.0),
    early=5.44e-14,
    steady=8.38e-4,
    epochs=(
        *("Copernican", "Eratosthenian", "Late Imbrian", "Early Imbrian"),
        *("Nectarian", "Pre-Nectarian"),
    ),
    boundary_ages=(1.1, 3.2, 3.8, 3.85, 3.92),
    marks=((1, "Eratosthenian"), (20, "Nectarian")),
    equilibrium=(-1.1, -2.0),
    described="the production function and the chronology of Neukum et al. (2001). The periods' "
    "ages are those of Wilhelms (1987), and the line of equilibrium is that of Trask (1966)",
    references=(
        "Neukum, G., Ivanov, B. A. and Hartmann, W. K. (2001). Cratering records in the inner "
        "solar system in relation to the lunar reference system. Space Science Reviews 96, 55-86.",
        "Trask, N. J. (1966). Size and spatial distribution of craters estimated from Ranger "
        "photographs. JPL Technical Report 32-800.",
        "Wilhelms, D. E. (1987). The geologic history of the Moon. USGS Professional Paper 1348.",
    ),
)
CHRONOLOGIES = {each.body: each for each in (MARS, MOON)}
