"""Snakemake's own command, started with less collecting of garbage."""

import runpy

from terrasift.runtime.garbage import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
