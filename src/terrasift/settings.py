"""A study's settings: the defaults, a study file and overrides, merged and validated."""

import copy
import difflib
import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache, reduce
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor

from terrasift.errors import InputError
from terrasift.inputs.text import read_text
from terrasift.migration import VERSION, implied_by, without_retired
from terrasift.runtime.install import PIPELINE

Settings = dict[str, Any]

DEFAULTS = PIPELINE / "config.yaml"
SCHEMA = PIPELINE / "workflow" / "schemas" / "config.schema.yaml"
TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def load(
    study: Path | None = None, overrides: Iterable[tuple[str, Any]] = (), source: str = "--set"
) -> Settings:
    """The defaults, then a study file, then values by dotted key. Paths come back absolute."""
    written = _parse(read_text(study), study) if study else None
    stored = _normalise(written, _schema(), study.parent if study else Path.cwd())
    stored = _valid(without_retired(stored), study)
    given: Settings = {}
    for key, value in overrides:
        for name in reversed(key.split(".")):
            value = {name: value}
        given = _merge(given, _normalise(value, _schema(), Path.cwd()))
    # Snakemake hands over a whole study file in this way.
    given = _valid(without_retired(given) if "version" in given else given, source)
    defaults = _normalise(_parse(DEFAULTS.read_text("utf-8"), DEFAULTS), _schema(), Path.cwd())
    implied = implied_by((defaults | stored | given)["version"])
    return reduce(_merge, [defaults, implied, stored, given, {"version": VERSION}])


def parse_assignment(text: str) -> tuple[str, Any]:
    """Split ``KEY=VALUE`` into a dotted key and a YAML value."""
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text}: has no '='. Write it like --set sites.size_km=100.")
    return key.strip(), _parse(value, f"--set {key}")


def select(settings: Settings, keys: Iterable[str]) -> Settings:
    """The settings under these dotted keys, still nested."""
    chosen: Settings = {}
    for key in keys:
        *parents, name = key.split(".")
        source, target = settings, chosen
        for parent in parents:
            source, target = source[parent], target.setdefault(parent, {})
        target[name] = copy.deepcopy(source[name])
    return chosen


def _valid(settings: Any, source: Path | str | None) -> Settings:
    for error in Draft202012Validator(_schema()).iter_errors(settings):
        raise InputError(f"{source}: {_explain(error, _schema())}")
    return settings


@cache
def _schema() -> dict[str, Any]:
    return _parse(SCHEMA.read_text("utf-8"), SCHEMA)


class _KeepsSpelling(SafeConstructor):
    """Leaves as text a number such as 012345, which the schema may want as a name."""

    def construct_yaml_int(self, node: Any) -> Any:
        return node.value if re.fullmatch(r"0\d+", node.value) else super().construct_yaml_int(node)


_KeepsSpelling.add_constructor("tag:yaml.org,2002:int", _KeepsSpelling.construct_yaml_int)


def _parse(text: str, source: Path | str) -> Any:
    try:
        reader = YAML(typ="safe", pure=True)
        reader.Constructor = _KeepsSpelling
        return reader.load(text.replace("\N{NO-BREAK SPACE}", " "))
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            f"{source}: is not valid YAML{where} ({problem}). Write each key once as 'key: value', "
            "indent with spaces, and put paths with odd characters in single quotes."
        ) from error


def _normalise(value: Any, schema: dict[str, Any], base: Path) -> Any:
    """Accept the short forms that people write, and bring them to the schema's one form."""
    kinds, value = schema.get("type", []), _built_in(value)
    if "properties" in schema:
        if value is None:
            return {name: None for name in schema.get("positional", [])}
        if "positional" in schema and not isinstance(value, dict):
            values = value if isinstance(value, list) else [value]
            if len(values) <= len(schema["positional"]):
                value = dict(zip(schema["positional"], values, strict=False))
        if isinstance(value, dict):
            known = schema["properties"]
            names = {key: _spelling(key, set(known) - set(value)) for key in value}
            return {
                names[k]: _normalise(v, known.get(names[k], {}), base) for k, v in value.items()
            }
    elif schema.get("path") and isinstance(value, str | Path) and str(value):
        return str((base / Path(value).expanduser()).resolve())
    elif "array" in kinds and not (value is None and "null" in kinds):
        if isinstance(value, dict) and set(value) == set(schema.get("positional", [None])):
            value = [value[name] for name in schema["positional"]]
        items = (
            [] if value is None else value if isinstance(value, list | tuple | range) else [value]
        )
        return [_normalise(item, schema["items"], base) for item in items]
    elif isinstance(value, str):
        return _from_text(value, schema)
    elif "string" in kinds and type(value) is int:
        return _normalise(str(value), schema, base)
    elif isinstance(value, float) and not math.isfinite(value):
        return str(value)
    elif isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _built_in(value: Any) -> Any:
    """Python's own types, for NumPy's and pandas's numbers and arrays, and any path or mapping."""
    if isinstance(value, os.PathLike):
        return Path(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Real) and not isinstance(value, float | Integral):
        # By its text, as the 0.1 of single precision is not that of double.
        return float(str(value)) if hasattr(value, "dtype") else float(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _spelling(word: Any, known: Iterable[Any]) -> str:
    """A known name that differs from ``word`` only in letter case, spaces or hyphens."""
    plain = re.sub(r"[\s-]+", "_", str(word).strip().lower())
    return plain if plain in known else str(word)


def _from_text(text: str, schema: dict[str, Any]) -> Any:
    kinds, word = schema.get("type", []), text.strip().lower()
    if "boolean" in kinds:
        return TRUTHS.get(word, text)
    # 1,500 may be one and a half or fifteen hundred, and k: 2,5 is a list without its brackets.
    decimal = "[.,]" if "number" in kinds and not re.fullmatch(r".*,\d{3}", word) else "[.]"
    if ("number" in kinds or "integer" in kinds) and re.fullmatch(rf"-?\d+({decimal}\d+)?", word):
        return _normalise(float(word.replace(",", ".")), schema, Path())
    return _spelling(text, schema.get("enum", []))


def _merge(base: Any, update: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    return base | {key: _merge(base.get(key), value) for key, value in update.items()}


def _explain(error: ValidationError, schema: dict[str, Any]) -> str:
    path = [str(part) for part in error.path if isinstance(part, str)]
    part: Any = error.schema
    if error.validator == "additionalProperties":
        name = next(name for name in dict(error.instance) if name not in part["properties"])
        key, every = ".".join([*path, name]), list(_keys(schema))
        siblings = difflib.get_close_matches(name.lower(), part["properties"], 1)
        near = (
            [".".join([*path, sibling]) for sibling in siblings]
            or [other for other in every if other.endswith(f".{name}")]
            or difflib.get_close_matches(key, every, 1)
        )
        hint = f"Did you mean '{near[0]}'?" if near else "`terrasift init` lists every setting."
        if key in every:
            hint = "In a file, write it as nested keys, not with a dot."
        return f"unknown setting '{key}'. {hint}"
    found = json.dumps(error.instance, default=str)[:60]
    if not path:
        return f"holds {found}, not settings. Write lines of 'key: value'; see `terrasift init`."
    owner = schema
    for name in path:
        owner = owner.get("items", owner)["properties"][name]
    expected = owner.get("expects", "a group of settings")
    if error.validator == "enum":
        expected = "one of: " + ", ".join(str(option) for option in part["enum"] if option)
    return f"'{'.'.join(path)}' cannot be {found}. It must be {expected}."


def _keys(schema: dict[str, Any], prefix: str = "") -> Iterable[str]:
    for name, part in schema.get("properties", {}).items():
        yield prefix + name
        yield from _keys(part, f"{prefix}{name}.")
