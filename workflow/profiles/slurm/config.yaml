# snakemake --profile workflow/profiles/slurm. docs/cluster.md explains how to adapt it to a site.
executor: slurm
jobs: 100
local-cores: 2  # for downloads and the jobs of a second, on the login node
retries: 3  # each with twice the memory and time of the one before
keep-going: true
rerun-incomplete: true
latency-wait: 60  # for a shared file system to show a job's output
scheduler: greedy  # Slurm does the packing
slurm-pass-command-as-script: true  # keeps quotes and $ in paths from a second shell
