"""The claims of the two papers, and the verdict of this run on each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hubless.formats.artefacts import Notes, read_table, write_table
from hubless.reporting import jackknife
from hubless.reporting.experiments import RIDGE_XY, RIDGE_YX, Experiment
from hubless.reporting.measures import METRICS, Published

HELD, FAILED, WITHIN_NOISE, NOT_RUN = "held", "failed", "within noise", "not run"
SHIGETO, OYAMA = "Shigeto et al. (2015)", "Oyama and Tanaka"
RIVALS = (RIDGE_XY, f"{RIDGE_XY}+nicdm", "cca", "cca+nicdm")
FIVE = (RIDGE_YX, *RIVALS)
SIMULATION = "simulation"  # the experiment of a theorem
LEMMA_TOLERANCE = 0.05  # the simulation's own error is about 2%


class Claim(NamedTuple):
    """The first method of each pair is said to be the better one, by each of the metrics."""

    paper: str
    says: str
    pairs: Sequence[tuple[str, str]] = ()
    metrics: Sequence[str] = ()


CLAIMS = {
    "most-accurate": Claim(
        SHIGETO,
        "Ridge Y→X has the best MAP and accuracy of the five methods",
        [(RIDGE_YX, rival) for rival in RIVALS],
        ("map", "acc1", "acc10"),
    ),
    "fewest-hubs": Claim(
        SHIGETO,
        "Ridge Y→X has the lowest skewness of the five methods",
        [(RIDGE_YX, rival) for rival in RIVALS],
        ("n1", "n10"),
    ),
    "nicdm-helps": Claim(
        SHIGETO,
        "NICDM improves both Ridge X→Y and CCA",
        [(f"{plain}+nicdm", plain) for plain in (RIDGE_XY, "cca")],
        ("map",),
    ),
    "hubs-hurt": Claim(SHIGETO, "among the five methods, MAP falls as N₁ skewness rises"),
    "lemma1": Claim(SHIGETO, "the gap in expected squared distance is Δ = √2 γ √d s²"),
    "theorem1": Claim(SHIGETO, "Δ over the mean squared distance grows with the labels' spread"),
    "theorem2": Claim(SHIGETO, "ridge's outputs have no greater spectral norm than its targets"),
    "theorem3": Claim(SHIGETO, "a query farther from the origin more likely has y as its nearest"),
    "learned-beats-baselines": Claim(
        OYAMA,
        "the learned distance has a higher maximum F than IDF and Euclidean",
        [("learned", "idf"), ("learned", "euclidean")],
        ("max_f",),
    ),
}
THEOREMS = {
    "lemma1": "observed over predicted",
    "theorem1": "growth",
    "theorem2": "largest ratio",
    "theorem3": "growth",
}


class Verdict(NamedTuple):
    """A row of `claims.parquet`. The figures are those of the comparison that decides it.

    `low` and `high` bound the lead of `method` over `rival`, or a correlation.
    """

    claim: str
    experiment: str | None
    verdict: str
    metric: str | None = None
    method: str | None = None
    rival: str | None = None
    ours: float | None = None
    ours_rival: float | None = None
    low: float | None = None
    high: float | None = None
    published: float | None = None
    published_rival: float | None = None
    other_data: bool = False  # whether the published figures are from other data than ours


SCHEMA = pa.schema(
    dict.fromkeys(Verdict._fields[:6], pa.string())
    | dict.fromkeys(Verdict._fields[6:-1], pa.float64())
    | {"other_data": pa.bool_()}
)


def judge(
    experiments: Sequence[Experiment], published: Published, theory: Mapping[str, str]
) -> list[Verdict]:
    """Return a verdict for each claim and each experiment that can test it."""
    verdicts = [verdict for one in experiments for verdict in _on_experiment(one, published)]
    verdicts += [_on_theorem(claim, theory[claim]) for claim in THEOREMS if theory]
    return [
        verdict
        for claim in CLAIMS
        for verdict in [one for one in verdicts if one.claim == claim]
        or [Verdict(claim, SIMULATION if claim in THEOREMS else None, NOT_RUN)]
    ]


def write_claims(path: str, verdicts: Sequence[Verdict], notes: Notes) -> None:
    write_table(path, pa.Table.from_pylist([one._asdict() for one in verdicts], SCHEMA), notes)


def read_claims(path: str) -> list[Verdict]:
    return [Verdict(**row) for row in read_table(path).to_pylist()]


def _on_experiment(experiment: Experiment, published: Published) -> Iterator[Verdict]:
    if experiment.task == "names":
        figures, paper = jackknife.of_names(experiment.paths["names"]), OYAMA
        stated = defaultdict(list)  # over the slides' names
        for (_, method, metric), value in published.items() if experiment.published else ():
            stated[method, metric].append(value)
        theirs = {key: float(np.mean(values)) for key, values in stated.items()}
    elif experiment.has_two_spaces:
        by_class = experiment.task == "classes"
        ran = {method: experiment.scores(method) for method in FIVE if method in experiment.methods}
        figures, paper = {one: jackknife.of_scores(ran[one], by_class) for one in ran}, SHIGETO
        theirs = {key[1:]: published[key] for key in published if key[0] == experiment.published}
    else:
        return
    for name, claim in CLAIMS.items():
        if claim.paper == paper and name not in THEOREMS:
            blank = Verdict(name, experiment.name, NOT_RUN, other_data=experiment.substituted)
            yield (_on_pairs if claim.pairs else _on_correlation)(blank, figures, theirs)


def _on_pairs(
    blank: Verdict,
    figures: Mapping[str, jackknife.Figures],
    theirs: Mapping[tuple[str, str], float],
) -> Verdict:
    """A claim fails if a rival is ahead beyond noise by any metric.

    It holds if each rival is ahead by no metric, and is behind beyond noise by at least one.
    """
    claim, deciding = CLAIMS[blank.claim], []
    for method, rival in claim.pairs:
        if not {method, rival} <= figures.keys():
            continue
        compared = []
        for metric in claim.metrics:
            ours, other = figures[method][metric], figures[rival][metric]
            lead = other - ours if METRICS[metric].lower_is_better else ours - other
            low, high = jackknife.interval(lead)
            row = blank._replace(
                verdict=_by_interval(low, high),
                metric=metric,
                method=method,
                rival=rival,
                ours=jackknife.value(ours),
                ours_rival=jackknife.value(other),
                low=low,
                high=high,
                published=theirs.get((method, metric)),
                published_rival=theirs.get((rival, metric)),
            )
            compared.append((row, jackknife.value(lead)))
        against = [one for one, lead in compared if lead < 0]
        rows = against or [one for one, _ in compared]
        deciding.append(next((one for one in rows if one.verdict != WITHIN_NOISE), rows[0]))
    weakest = min(deciding, key=_weakness, default=blank)
    return weakest if weakest.verdict == FAILED or len(deciding) == len(claim.pairs) else blank


def _weakness(row: Verdict) -> tuple[int, int, float]:
    """Sorts the comparison that least favours the claim first."""
    assert row.metric and row.ours is not None and row.ours_rival is not None
    lead = (row.ours - row.ours_rival) * (-1 if METRICS[row.metric].lower_is_better else 1)
    later = CLAIMS[row.claim].metrics.index(row.metric)
    return (FAILED, WITHIN_NOISE, HELD).index(row.verdict), -later, lead


def _on_correlation(
    blank: Verdict,
    figures: Mapping[str, jackknife.Figures],
    theirs: Mapping[tuple[str, str], float],
) -> Verdict:
    if len(figures) < len(FIVE):
        return blank
    maps, hubs = (np.array([figures[one][metric] for one in FIVE]) for metric in ("map", "n1"))
    ours = np.vectorize(_correlation, signature="(n),(n)->()")(maps.T, hubs.T).T
    low, high = np.clip(jackknife.interval(ours), -1, 1)
    stated = np.array([[theirs.get((one, key), np.nan) for one in FIVE] for key in ("map", "n1")])
    return blank._replace(
        verdict=_by_interval(-high, -low),
        metric="correlation",
        ours=jackknife.value(ours),
        low=low,
        high=high,
        published=None if np.isnan(stated).any() else _correlation(*stated),
    )


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def _by_interval(low: float, high: float) -> str:
    return HELD if low > 0 else FAILED if high < 0 else WITHIN_NOISE


def _on_theorem(claim: str, path: str) -> Verdict:
    """`published` is what the formula predicts."""
    predicted, observed = (read_table(path)[key].to_numpy() for key in ("predicted", "observed"))
    if claim == "lemma1":
        ours, theirs = max(observed / predicted, key=lambda ratio: abs(ratio - 1)), 1.0
        holds = abs(ours - 1) <= LEMMA_TOLERANCE
    elif claim == "theorem2":
        ours, theirs = observed.max(), predicted.max()
        holds = ours <= theirs + 1e-9
    else:
        ours, theirs = observed[-1] - observed[0], predicted[-1] - predicted[0]
        holds = (np.diff(observed) > 0).all()
    verdict = HELD if holds else FAILED
    return Verdict(claim, SIMULATION, verdict, THEOREMS[claim], ours=ours, published=theirs)
