# Jobs run with the interpreter that runs Snakemake, which must have terrasift installed.
# To get that interpreter from conda: conda env create -f terrasift.yaml, then pip install terrasift's folder.
name: terrasift
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - pip
