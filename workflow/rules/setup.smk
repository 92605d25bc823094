# The config, checked and typed as `settings`, and what the jobs run in.

import os
import re
import shlex
import sys
from pathlib import Path

import yaml
from snakemake.utils import update_config

from hubless.downloads.addresses import without_credentials
from hubless.locations import WORKFLOW
from hubless.pipeline.checking import check_extras, check_published
from hubless.pipeline.corpora import SharedCorpus
from hubless.pipeline.failures import exit_on_bad_input
from hubless.pipeline.sources import files_of
from hubless.pipeline.study import Study

# A module that is imported by its address has no folder here, and takes the installed one's files.
ROOT = Path(str(workflow.current_basedir)).parents[1]
ROOT = ROOT if ROOT.is_dir() else WORKFLOW


configfile: Path(ROOT, "config", "config.yaml")


if not workflow.modifier.is_main_snakefile():
    # Snakemake gives a module its config in place of the defaults, not on top of them.
    given, config = config, yaml.safe_load(Path(ROOT, "config", "config.yaml").read_bytes())
    update_config(config, given)

with exit_on_bad_input():
    study = Study(config)
    settings = study.config
    SPACE_FILES, TASK_FILES = files_of(settings)
    CORPUS_OF = {
        name: SharedCorpus.of(space, SPACE_FILES[name].get("corpus"))
        for name, space in settings.spaces_in_use.items()
        if space.is_corpus
    }
    CORPORA = {corpus.name: corpus for corpus in CORPUS_OF.values()}
    if workflow.is_main_process:
        check_published(settings, Path(ROOT, "resources", "published.tsv"))
        check_extras(settings)
        for corpus in CORPORA.values():
            corpus.check()

# Snakemake copies `config` into each script and into its report.
config = without_credentials(config)

# Snakemake takes a brace in this path for a wildcard.
ENVIRONMENT = re.sub("[{}]", r"\g<0>\g<0>", f"{ROOT}/workflow/envs/hubless.yaml")

# Snakemake puts the path of Python into a shell unquoted, so one with a space goes by its name.
if shlex.quote(sys.executable) != sys.executable:
    folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([folder, *os.get_exec_path()]))


scattergather:
    encode=4,
    tokenise=8,


wildcard_constraints:
    corpus="[^/]+",
    download="[^/]+",
    experiment="[^/]+",
    space="[^/]+",
