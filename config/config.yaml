# A study for Snakemake's workflow catalog. README.md beside it says what else can be set.
version: 3
dem: []
geology:
  path: null
out: results
