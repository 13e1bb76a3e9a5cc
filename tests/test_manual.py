"""The manual's links lead somewhere, and its command lines are ones that terrasift accepts."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from terrasift.cli.main import _spread_lists, app
from terrasift.settings import load, parse_assignment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```.*?^```", re.S | re.M)
COMMANDS = typer.main.get_command(app).commands


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def links(page):
    for address in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = address.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines():
    for page in PAGES:
        code = "\n".join(FENCED.findall(page.read_text("utf-8"))).replace("\\\n", " ")
        yield from re.findall(r"^terrasift (.*)", code, re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_every_page_and_image_is_linked():
    linked = {path for page in PAGES for path, _ in links(page)}
    assert {path.resolve() for path in ROOT.glob("docs/**/*.*")} <= linked


def test_every_command_is_shown():
    assert {line.split()[0] for line in command_lines()} == set(COMMANDS)


@pytest.mark.parametrize("line", list(command_lines()))
def test_command_lines_parse(line):
    name, *words = shlex.split(line.split(" -- ")[0], comments=True)
    given = COMMANDS[name].make_context(name, _spread_lists(words)).params
    load(None, map(parse_assignment, given.get("assignments") or []))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_in_the_prose_are_accepted(page):
    for quoted in re.findall(r"`--set (?!KEY)([^`]+)`", prose(page)):
        load(None, [parse_assignment(shlex.split(quoted)[0])])
