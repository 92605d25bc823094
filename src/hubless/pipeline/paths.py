"""Where each node of the workflow writes. Rules and the plan share these patterns."""

from urllib.parse import quote

DOWNLOAD = "results/downloads/{download}.txt"
TOKENS = "results/tokens/{space}.txt"
SPACE = "results/spaces/{space}.parquet"
PROJECTED_SPACE = "results/spaces/projected/{space}.parquet"

_EXPERIMENT = "results/experiments/{experiment}"
GENERATED = _EXPERIMENT + "/generated/{side}.parquet"
CLASS_LABELS = _EXPERIMENT + "/labels.parquet"
PAIRS = _EXPERIMENT + "/pairs.parquet"
SPLITS = _EXPERIMENT + "/splits.parquet"
FIT = _EXPERIMENT + "/fit/{mapping}.parquet"
SCORES = _EXPERIMENT + "/score/{method}.parquet"
MEASURES = _EXPERIMENT + "/measures.parquet"
CCA_STUDY = _EXPERIMENT + "/cca-study.parquet"

RECORDS = _EXPERIMENT + "/records.parquet"
CLUSTERS = _EXPERIMENT + "/clusters/{method}.parquet"
NAME_MEASURES = _EXPERIMENT + "/names.parquet"
NAME_CURVES = _EXPERIMENT + "/curves.parquet"

METRICS = "results/metrics.parquet"
LEADS = "results/leads.parquet"
SIMULATION = "results/theory/{simulation}.parquet"
FIRST_SIMULATION = "results/theory/lemma1.parquet"
TABLE = "results/tables/{sheet}.{ending}"
TABLE_1 = "results/tables/table1.md"
FIGURE = "results/figures/{figure}.svg"
CAPTIONS = "results/figures/captions.json"
REPORT = "results/report.html"
LOGS = "results/logs"


def fill(pattern: str, **names: str) -> str:
    """`pattern` with each name as one harmless part of a path, whatever characters it has."""
    return pattern.format(**{key: _escape(name) for key, name in names.items()})


def _escape(name: str) -> str:
    """As in a URL but with `~`, since Slurm expands a `%` in the path of a job's log."""
    quoted = quote(name, safe="+").replace("~", "%7E")
    return ("%2E" + quoted[1:] if quoted[0] == "." else quoted).replace("%", "~")
