"""The blocks in which parcels are cut, and what the job of each one finds."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Block:
    """One job's ground, by its number on the body, and the tiles that it reads."""

    number: int
    tiles: list[int]


@dataclass(frozen=True)
class CutBlock:
    """The cells of one block as runs, and the sums over them. Parcels are named by their seeds.

    ``sums``, ``extremes_m`` and ``layer_sums`` have a row for each of ``seeds``. The last holds the
    total and the count of each raster layer, as (seeds, layers, 2). A layer ``is_followed``
    if it is fine enough to draw edges.
    """

    run_first: np.ndarray
    run_length: np.ndarray
    run_seed: np.ndarray
    touching: np.ndarray
    seeds: np.ndarray
    sums: np.ndarray
    extremes_m: np.ndarray
    layer_sums: np.ndarray
    is_followed: np.ndarray


def write_blocks(blocks: dict[str, Block], path: Path) -> None:
    """As JSON, which the workflow's own rules read too."""
    named = {name: asdict(block) for name, block in blocks.items()}
    path.write_text(json.dumps({"batches": named}), encoding="utf-8")


def read_blocks(path: Path) -> dict[str, Block]:
    """Load what ``write_blocks`` stored."""
    return {name: Block(**b) for name, b in json.loads(path.read_bytes())["batches"].items()}
