# The stamp and the request that each job derives from its own inputs, params and script.

from types import SimpleNamespace

from snakemake.io import is_flagged, strip_wildcard_constraints

from hubless.formats.digests import quick_digest
from hubless.pipeline import stamps
from hubless.pipeline.fingerprints import code_fingerprint, fingerprint
from hubless.pipeline.resources import request


def params_of(name, wildcards):
    params = getattr(rules, name).params
    return {key: value(wildcards) if callable(value) else value for key, value in params.items()}


def inputs_of(name, wildcards):
    """Return the inputs but the stamp, by name. A user's (ancient) file gets its digest too."""
    found = {}
    for key, value in getattr(rules, name).input.items():
        if key != "stamp":
            files = value(wildcards) if callable(value) else value
            found[key] = [
                (
                    [Path(file).name, quick_digest(file)]
                    if is_flagged(file, "ancient")
                    else strip_wildcard_constraints(file)
                )
                for file in ([files] if isinstance(files, str) else files)
            ]
    return found


def stamp(name, loads=lambda wildcards: [], instead=None):
    """Return an input that reruns the rule `name` when its code, params or files change.

    `loads` gives the library's modules that the script loads by name, and not by an import.
    `instead` is a function whose result replaces the code, params and files in the fingerprint.
    """

    def made_of(wildcards):
        params = params_of(name, wildcards)
        script = getattr(rules, name).rule.script.format(params=SimpleNamespace(**params))
        code = code_fingerprint(Path(ROOT, "workflow", "rules", script), loads(wildcards))
        return code, params, inputs_of(name, wildcards)

    @exit_on_bad_input()
    def stamp_of(wildcards):
        patterns = getattr(rules, name).output
        outputs = [pattern.apply_wildcards(wildcards) for pattern in patterns]
        # By the output, not the rule, as two rules may take turns to make one file.
        job = str(patterns[0]).rpartition("results/")[2].format(**wildcards)
        digest = fingerprint((instead or made_of)(wildcards))
        path = rules.stamp.output[0].apply_wildcards({"job": job, "fingerprint": digest})
        if workflow.is_main_process and not stamps.is_current(path, outputs):
            if workflow.touch:
                stamps.renew(path)
            else:
                # Snakemake would not make a missing input for an output that is there.
                workflow.dag.forcefiles.add(path)
        return local(path)

    return stamp_of


def requested(name, wildcards, input, attempt):
    files = [DOWNLOADED.get(Path(file).name, Path(file)) for file in input]
    return request(name, params_of(name, wildcards), files, settings.folds, attempt)


def memory(name):
    return lambda wildcards, input, attempt: requested(name, wildcards, input, attempt)[0]


def minutes(name):
    return lambda wildcards, input, attempt: requested(name, wildcards, input, attempt)[1]
