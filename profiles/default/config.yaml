# Snakemake reads this by itself, as it lies beside the Snakefile.
# The param `made_from` follows a job's code and inputs. Snakemake's own triggers for these would
# rerun it for a comment, a fresh checkout, or another spelling of `data_dir`.
rerun-triggers: [mtime, params, software-env]
scheduler: greedy  # a solver takes longer to choose than many of the jobs take to run
benchmark-extended: true  # each job's request, beside what it used
