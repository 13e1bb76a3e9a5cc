"""The report's pages."""

from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.colors import to_rgb
from matplotlib.image import imsave

from terrasift.findings import Findings
from terrasift.inputs.overview import coarse_heights
from terrasift.report.palette import cluster_colour
from terrasift.report.shading import hillshade, typical_slope
from terrasift.report.views import views_of
from terrasift.results import clear_report
from terrasift.sites.plan import Plan
from terrasift.tables import distances_table, novelty_table


def write_report(findings: Findings, plan: Plan | None, index: Path) -> None:
    """Write the overview to ``index``, and the other pages and the figures beside it."""
    folder = index.parent
    clear_report(folder)
    (folder / "terrasift-files").mkdir(exist_ok=True)
    if plan:
        _draw_maps(findings, plan, folder / "terrasift-files")
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    distances = distances_table(findings.novelty, findings.units)
    shared = {
        "f": findings,
        "colour": cluster_colour,
        "clusters": novelty_table(findings.novelty, findings.units).to_dict("records"),
        "matrix": distances.pivot(index="unit", columns="cluster", values="distance"),
    }
    for cluster in shared["clusters"]:
        rows = distances[distances["cluster"] == cluster["cluster"]].nsmallest(5, "distance")
        page = pages.get_template("cluster.html").render(shared, cluster=cluster, nearest=rows)
        (folder / f"cluster-{cluster['cluster']}.html").write_text(page, encoding="utf-8")
    index.write_text(pages.get_template("index.html").render(shared), encoding="utf-8")


def _draw_maps(findings: Findings, plan: Plan, folder: Path) -> None:
    features, grid, labels = (
        findings.features,
        plan.layout.grid,
        findings.clusters["cluster"].values,
    )
    view = views_of(grid, features["lon"].values, features["lat"].values)[0]
    lon, lat = view.points
    spacing_m = view.pixel * grid.radius_m
    heights = coarse_heights(plan.tiles, lon, lat, spacing_m)
    shade = hillshade(heights, spacing_m, 0.35 / typical_slope(heights, spacing_m))
    sites, here = features["site"].values, grid.site_at(np.nan_to_num(lon), np.nan_to_num(lat))
    row = np.minimum(np.searchsorted(sites, here), len(sites) - 1)
    cluster = np.where(sites[row] == here, labels[row], 0)
    colours = np.array([(0.85,) * 3, *(to_rgb(cluster_colour(n + 1)) for n in range(labels.max()))])
    for n in range(labels.max() + 1):
        shown = np.where(cluster == n, n, 0) if n else cluster
        picture = np.clip(colours[shown] * (0.45 + 0.85 * shade[..., None]), 0, 1)
        imsave(folder / f"map-{n}.jpg", np.nan_to_num(picture, nan=1))
