"""What the Snakemake workflow needs: its config, its jobs and their freshness."""
