usage:
  mandatory-flags:
    desc: Snakemake must run in a Python that has terrasift installed.
    flags: ""
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
