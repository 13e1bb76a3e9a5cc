# A study for Snakemake's workflow catalog. README.md beside it says what else can be set.
version: 2
dem: []
geology:
  path: null
out: results
