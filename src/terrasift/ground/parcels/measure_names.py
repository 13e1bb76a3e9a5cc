"""The names of a parcel's measures, for readers that have no need of the compiler."""

BANDS = 4
STEEPNESS_MEASURES = ("log_slope", "log_curvature")
TEXTURE_MEASURES = tuple(
    f"band{band + 1}_{trait}"
    for band in range(BANDS)
    for trait in ("amplitude", "tail", "sign", "skew", "grain")
)
