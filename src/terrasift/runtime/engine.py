"""Snakemake's own command, with less collecting of garbage and no idle scheduling."""

import sys

from terrasift.runtime.garbage import collect_seldom


def main() -> None:
    """Run Snakemake on this process's arguments, with no limit on the rate of jobs unless set.

    Under a limit, each job that ends starts another timer that reschedules all waiting jobs every
    second. That cost grows with the square of their number, and the last timer delays the exit.
    """
    collect_seldom()
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    try:
        parser, arguments = parse_args(sys.argv[1:])
        if vars(arguments.max_jobs_per_timespan) == {"max_jobs": 100, "timespan": 1}:
            arguments.max_jobs_per_timespan = None
        sys.exit(not args_to_api(arguments, parser))
    except Exception as error:
        print_exception(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
