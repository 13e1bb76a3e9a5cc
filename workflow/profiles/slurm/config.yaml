# What `terrasift run --slurm` tells Snakemake. Options after -- override these.
executor: slurm
jobs: 100
# Each retry asks for more memory and time.
retries: 2
latency-wait: 60
seconds-between-status-checks: 10
