"""craterstats's own ages of .diam files. It runs in an environment of its own.

Reads a JSON list of [file, system, least km, most km], and prints the craters, the area, the
median age and its 95% interval for each.
"""

import json
import sys
from pathlib import Path

import craterstats

FUNCTIONS = str(Path(craterstats.__file__).parent / "config" / "functions.txt")


def main() -> None:
    systems = craterstats.gm.read_textstructure(FUNCTIONS)["chronology_system"]
    found = []
    for path, name, least_km, most_km in json.load(sys.stdin):
        system = next(each for each in systems if each["name"] == name)
        production = craterstats.Productionfn(FUNCTIONS, system["pf"])
        chronology = craterstats.Chronologyfn(FUNCTIONS, system["cf"])
        count = craterstats.Cratercount(path)
        timing = craterstats.Craterpdf(production, chronology, count, [least_km, most_km])
        found.append([timing.k, count.area, *timing.t([0.5, 0.025, 0.975]).tolist()])
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
