"""The commands and their options. Heavy imports wait until a command needs them."""

import io
import os
import re
import signal
import sys
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from terrasift.errors import ERROR_PREFIX, InputError, explain
from terrasift.runtime.garbage import collect_seldom

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Out = Annotated[Path | None, typer.Option(help="The folder for results. By default: results")]
Preset = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Real data to download: mars, or mars-4 to mars-128."),
]
Cores = Annotated[int | None, typer.Option(min=1, help="By default: all.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting, by dotted key, with a YAML value."),
]


class Stage(StrEnum):
    """Where a run can stop early."""

    features = "features"
    clusters = "clusters"
    novelty = "novelty"


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"terrasift {version('terrasift')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Cluster a planet's terrain, and compare each cluster with its geologic map."""


@app.command()
def run(
    context: typer.Context,
    study: Annotated[
        Path | None, typer.Argument(help="A study file from `terrasift init`.")
    ] = None,
    preset: Preset = None,
    dem: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="DEM files or globs.")
    ] = None,
    geology: Annotated[Path | None, typer.Option(help="The geologic map.")] = None,
    out: Out = None,
    assignments: Assignments = None,
    until: Annotated[Stage | None, typer.Option(help="Stop after this stage.")] = None,
    cores: Cores = None,
    slurm: Annotated[
        bool, typer.Option("--slurm", help="Submit jobs to SLURM; --cores is then the most a job.")
    ] = False,
) -> None:
    """Analyse a DEM, or with no input a synthetic demo planet. Options after -- go to Snakemake."""
    from terrasift.cli.run import run_study

    given = {"preset": preset, "dem": dem, "geology.path": geology, "out": out}
    run_study(_settings(study, given, assignments), until or "report", cores, slurm, context.obj)


@app.command()
def draft(
    study: Annotated[Path, typer.Argument(metavar="STUDY_DIR", help="A study's results.")],
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Shapes, or a table with lon and lat. By default: the last ones, or at first the "
            "study's map.",
        ),
    ] = None,
    contacts: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Contacts, faults and other lines.")
    ] = None,
    boundary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A polygon for the draft to fill.")
    ] = None,
    field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The labels' unit. At first: Unit.")
    ] = None,
    ask: Annotated[int, typer.Option(min=0, metavar="N", help="Places to label next.")] = 25,
    legend: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The units' order, names and colours.")
    ] = None,
    min_area_km2: Annotated[
        float | None,
        typer.Option(min=0, help="The least drafted polygon. By default it suits the scale."),
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(help="The map's scale, such as 1:250,000. By default it suits the labels."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="By default: the study's folder.")] = None,
) -> None:
    """Draft a geologic map from your labels and edits, and list the places to label next."""
    from terrasift.cli.draft import summary_of
    from terrasift.mapping.redraft import redraft
    from terrasift.mapping.work.given_files import Named
    from terrasift.study.saved_study import SavedStudy

    named = Named(
        labels=labels or [],
        contacts=contacts or [],
        legend=legend,
        boundary=boundary,
        field=field,
        least_km2=min_area_km2,
        scale=scale,
    )
    print(summary_of(redraft(SavedStudy(study), named, ask, out or study), out or study))


@app.command("map")
def map_live(
    study: Annotated[
        Path | None, typer.Argument(metavar="[STUDY_DIR]", help="A study's results.")
    ] = None,
    dem: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="DEM files or globs, to measure first.")
    ] = None,
    labels: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Shapes, or a table with lon and lat.")
    ] = None,
    contacts: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Contacts, faults and other lines.")
    ] = None,
    image: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A mosaic to look at.")
    ] = None,
    legend: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The units' order, names and colours.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="By default: the study's folder, or results.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="0 takes any. By default: 8642 if free."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Draw a geologic map in your browser, where each stroke redraws it. With no input, a demo."""
    from contextlib import closing

    from terrasift.mapping.live.worker import Worker

    with closing(Worker()) as worker:
        from terrasift.cli.map import measured, serve
        from terrasift.mapping.work.given_files import Named
        from terrasift.study.saved_study import SavedStudy

        if dem or not study:
            study = measured(dem or [], study or out or Path("results"))
        named = Named(labels=labels or [], contacts=contacts or [], legend=legend)
        serve(SavedStudy(study), named, image or [], out or study, worker, port, not no_browser)


@app.command()
def similar(
    study: Annotated[Path, typer.Argument(metavar="STUDY_DIR", help="A study's results.")],
    like: Annotated[
        list[str],
        typer.Option(
            metavar="WHAT",
            help="Examples: LON,LAT, a name, unit:Aa, cluster:3, anomaly:2, or a file of points "
            "or polygons.",
        ),
    ],
    unlike: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT",
            help="Counter-examples, in the same forms, or "
            "region:5 to reject that hit of the last search.",
        ),
    ] = None,
    share: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            help="Outline this much of the ground. By default, enough to recover most examples.",
        ),
    ] = None,
    other: Annotated[
        Path | None, typer.Option("--in", metavar="STUDY_DIR", help="Rank this study's ground.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="By default: the ranked study's folder.")] = None,
) -> None:
    """Find where else the ground looks like some examples."""
    from terrasift.cli.similar import summary_of, write_search
    from terrasift.search.similar.find_similar import find_similar
    from terrasift.study.saved_study import SavedStudy

    out, searched = out or other or study, SavedStudy(other) if other else None
    found = find_similar(SavedStudy(study), like, unlike or [], searched, share, out)
    write_search(found, out, [*like, *(unlike or [])])
    print(summary_of(found, out))


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(metavar="STUDY_DIR", help="A study's results.")],
    second: Annotated[
        Path | None, typer.Argument(metavar="[STUDY_DIR]", help="Another of that ground.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="By default: the first study's folder.")] = None,
) -> None:
    """See what changed since a study's run before, or which of its findings hold in another."""
    from terrasift.cli.compare import compare_folders

    compare_folders(first, second, out or first)


@app.command()
def assess(
    table: Annotated[Path, typer.Argument(help="A CSV file with a row an object.")],
    classes: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The known classes.")
    ] = None,
    clusters: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A partition to score, not to redo.")
    ] = None,
    features: Annotated[
        str, typer.Option(metavar="A,B,...", help="By default: the other columns of numbers.")
    ] = "",
    out: Out = None,
    assignments: Assignments = None,
    cores: Cores = None,
) -> None:
    """Cluster any table of features, and give each cluster a verdict against its classes."""
    from terrasift.cli.assess import assess_file

    names = [name.strip() for name in features.split(",") if name.strip()]
    assess_file(table, classes, clusters, names, _settings(None, {"out": out}, assignments), cores)


@app.command()
def landforms(
    dem: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="DEM files or globs, on one grid.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(help="Points or polygons with a class, to learn from.")
    ] = None,
    out: Out = None,
    assignments: Assignments = None,
    cores: Cores = None,
) -> None:
    """Map a region's small landforms as polygons: by clustering, or from your own labels."""
    from terrasift.cli.landforms import map_region

    map_region(_settings(None, {"dem": dem, "out": out}, assignments), labels, cores)


@app.command()
def inspect(
    file: Annotated[Path, typer.Argument(help="A DEM, map, layer, table or file of shapes.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    assignments: Assignments = None,
) -> None:
    """Show how an input is understood."""
    from terrasift.cli.inspection import show

    show(file, _settings(None, {}, assignments), as_json)


@app.command()
def init(preset: Preset = None) -> None:
    """Write study.yaml, with every setting, its default and how to choose it."""
    from terrasift.settings import DEFAULTS

    path = Path("study.yaml")
    if path.exists():
        raise InputError(f"{path}: already exists, and was left alone. Rename it to get a new one.")
    _settings(None, {"preset": preset}, None)
    text = DEFAULTS.read_text(encoding="utf-8")
    path.write_text(text.replace("preset: null", f"preset: {preset or 'null'}"), encoding="utf-8")
    advice = "Next" if preset else "Set dem and geology.path in it, then"
    print(f"Wrote {path}. {advice}: terrasift run {path}")


def main() -> None:
    """Run a command, and turn bad input into a short message."""
    collect_seldom()
    arguments = sys.argv[1:]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    # A scheduler's or kill's request to stop is met as Ctrl-C is.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(_spread_lists(arguments[:end]), prog_name="terrasift", obj=arguments[end + 1 :])
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")


def _settings(study: Path | None, given: dict[str, Any], assignments: list[str] | None) -> dict:
    from terrasift.settings import load, parse_assignment

    flags = [(key, value) for key, value in given.items() if value]
    source = "the command line" if given.get("preset") else "--set"
    return load(study, [*map(parse_assignment, assignments or []), *flags], source)


def _spread_lists(arguments: list[str]) -> list[str]:
    """Let several words follow ``--dem`` or ``--like``, as when the shell expands a glob."""
    spread: list[str] = []
    for word in arguments:
        flag = "".join(spread[-2:-1])
        is_study = word.endswith((".yaml", ".yml")) or any(
            os.path.isfile(f"{word}/{name}")  # noqa: PTH113
            for name in ("run.json", "features.nc")
        )
        takes_many = flag in ("--dem", "--like", "--unlike", "--labels", "--contacts", "--image")
        if takes_many and not (is_study or re.match(r"-\D", word)):
            spread.append(flag)
        spread.append(word)
    return spread
