# What each job is made from, as its own inputs, params and script say.

from types import SimpleNamespace

from snakemake.io import is_flagged, strip_wildcard_constraints

from hubless.pipeline import records
from hubless.pipeline.fingerprints import VERSIONS, code_fingerprint, fingerprint

MADE_FROM = {}


def params_of(name, wildcards):
    return {
        key: value(wildcards) if callable(value) else value
        for key, value in getattr(rules, name).params.items()
        if key != "made_from"
    }


def inputs_of(name, wildcards):
    """Return digests of the user's (ancient) files by input, and the paths of the others."""
    digests, paths = {}, []
    for key, value in getattr(rules, name).input.items():
        files = value(wildcards) if callable(value) else value
        files = [files] if isinstance(files, str) else files
        if any(is_flagged(file, "ancient") for file in files):
            digests[key] = records.digest_of_files(files)
        else:
            paths += map(strip_wildcard_constraints, files)
    return digests, paths


def made_from(name, loads=lambda wildcards: [], version=None):
    """Return a param that changes with the code, the user's files, inputs or params of the rule.

    `loads` gives the library's modules that the script loads by name, and not by an import.
    A `version` stands for the code.
    """

    @exit_on_bad_input()
    def param(wildcards):
        params, (digests, paths) = params_of(name, wildcards), inputs_of(name, wildcards)
        script = getattr(rules, name).rule.script.format(params=SimpleNamespace(**params))
        script = Path(ROOT, "workflow", "rules", script)
        return {
            "code": version or code_fingerprint(script, loads(wildcards)),
            "files": digests,
            "inputs": fingerprint(paths),
            "params": fingerprint(params),  # Snakemake misses two params that swap values
        }

    MADE_FROM[name] = param
    return param


def check_record(name):
    """Return an input function that adds no file, but reruns what Snakemake cannot see is stale."""

    @exit_on_bad_input()
    def check(wildcards):
        outputs = [pattern.apply_wildcards(wildcards) for pattern in getattr(rules, name).output]
        now = MADE_FROM[name](wildcards)
        fetched = name == "download" and records.digest_of_files([download_of(wildcards).path])
        if not (reason := records.why_stale(outputs, now, fetched or None)):
            return []
        if workflow.touch:
            records.accept(outputs, now, fetched or None)
        elif repr(now) in (workflow.persistence.params(outputs[0]) or [repr(now)]):
            # Snakemake has no trigger for damage, and none for params without its own records.
            logger.info(f"{outputs[0]}: {reason}, so it is made again.")
            workflow.dag.forcefiles.add(outputs[0])
        return []

    return check


def check_records():
    for name in MADE_FROM if workflow.is_main_process else ():
        getattr(rules, name).rule.set_input(check_record(name))
