# What `terrasift run --slurm` tells Snakemake. Options after -- override these.
executor: slurm
jobs: 100
# Each retry asks for more memory and time.
retries: 2
latency-wait: 60
# sacct needs accounting. terrasift run uses it where there is some.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
