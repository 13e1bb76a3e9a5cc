"""Snakemake's own command, with less collecting of garbage and no idle scheduling."""

import sys

from terrasift.runtime.garbage import collect_seldom
from terrasift.runtime.library_internals import run_snakemake


def main() -> None:
    """Run Snakemake on this process's arguments."""
    collect_seldom()
    from snakemake.exceptions import print_exception

    try:
        sys.exit(not run_snakemake(sys.argv[1:]))
    except Exception as error:
        print_exception(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
