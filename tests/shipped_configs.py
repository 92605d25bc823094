"""The configs of public sources, with their addresses on loopback and their settings small."""

import re

import yaml
from workflow_runs import ROOT

CONFIGS = ROOT / "config"
SMALL = {"folds": 1, "theory": False, "methods": ["ridge-yx"], "data_dir": "data"}


def on_loopback(name, server):
    """An address on the Hub stays as it is: run the config in `server.as_hub`."""
    text = (CONFIGS / name).read_text("utf-8")
    return yaml.safe_load(re.sub(r"https?://[^/]+/", server.url(), text))


def shrunk_paper(server):
    config = on_loopback("paper.yaml", server) | SMALL
    config["word2vec"] = {"dimensions": 30, "min_count": 1, "threads": 1}
    config["experiments"]["synthetic"] = {"size": 300, "latent": 40, "dimensions": 20}
    config["experiments"]["dblp"]["methods"] = ["learned"]
    return config
