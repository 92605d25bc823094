"""`evaluate` against trec_eval, on pairs that the fit has not seen."""

import numpy as np
import pytest
from toy_models import two_models
from toy_spaces import two_views

import hubless
from hubless import InputError, Matcher
from hubless.formats.spreadsheets import write_rows

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")


def test_the_measures_are_trec_evals_on_the_run_file(tmp_path):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    corpus, rng = two_models(300, 80), np.random.default_rng(0)
    queries = [f"q{row}" for row in range(80)], corpus.old_queries
    documents = [f"d{row}" for row in range(300)], corpus.old
    qrels = {
        key: {f"d{row}": int(rng.integers(4)) for row in np.argsort(-corpus.new @ asked)[1:20]}
        | {f"d{right}": 2}
        for key, asked, right in zip(queries[0], corpus.new_queries, corpus.right, strict=True)
    }
    lines = (f"{q} 0 {d} {grade}\n" for q in qrels for d, grade in qrels[q].items())
    (tmp_path / "qrels").write_text("".join(lines))

    def by_trec_eval(method, k, measures):
        matcher = hubless.fit(queries, documents, same_space=True, method=method)
        write_rows(tmp_path / "run.trec", hubless.match(matcher, queries, documents, k=k))
        with (tmp_path / "run.trec").open() as file:
            run = pytrec_eval.parse_run(file)
        found = pytrec_eval.RelevanceEvaluator(qrels, set(measures.values())).evaluate(run).values()
        return {
            ours: 100 * np.array([one[name] for one in found]) for ours, name in measures.items()
        }

    whole = {
        "map": "map",
        "ndcg10": "ndcg_cut_10",
        "recall10": "recall_10",
        "recall100": "recall_100",
    }
    own, cosine = (
        by_trec_eval(method, 300, whole) | by_trec_eval(method, 10, {"mrr10": "recip_rank"})
        for method in ("centre+csls", "identity")
    )
    matcher = hubless.fit(queries, documents, same_space=True, method="centre+csls")
    figures = hubless.evaluate(matcher, queries, documents, tmp_path / "qrels")
    for name in own:
        assert figures[name] == pytest.approx(own[name].mean())
        assert figures["cosine"][name] == pytest.approx(cosine[name].mean())
    lead = own["ndcg10"] - cosine["ndcg10"]
    expected = lead.mean() + np.array([0, -1.96, 1.96]) * lead.std() / 80**0.5
    assert list(figures["lead"].values()) == pytest.approx(expected, abs=0.15)
    assert len(hubless.read_pairs(tmp_path / "run.trec")) == 800


def test_a_run_refuses_keys_that_would_shift_its_columns(tmp_path):
    x, y = two_views(60)
    answers = hubless.match(Matcher("ridge-yx").fit(x, y), {"two words": x[0]}, y)
    with pytest.raises(InputError, match="'two words'"):
        write_rows(tmp_path / "run.trec", answers)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("known_by", ["vectors", "keys"])
def test_the_pairs_of_the_fit_are_left_out_and_counted(known_by, tmp_path):
    x, y = two_views(200, (30, 30), noise=1.0)
    keys = [f"s{row}" for row in range(200)], [f"t{row}" for row in range(200)]
    pairs, labels = list(zip(*keys, strict=True)), (keys[1], y)
    if known_by == "keys":
        hubless.fit((keys[0], x + 1e-6), labels, pairs[:100], method="ridge-yx").save(
            tmp_path / "m"
        )
    else:
        Matcher("ridge-yx").fit(x[:100].astype(float), y[:100]).save(tmp_path / "m")
    whole, held = (
        hubless.evaluate(tmp_path / "m", (keys[0], x), labels, p) for p in (pairs, pairs[100:])
    )
    assert (whole["pairs_fitted"], whole["pairs"], held["pairs_fitted"]) == (100, 100, 0)
    assert whole["map"] == held["map"]
    with pytest.raises(InputError, match="fitted to all 100"):
        hubless.evaluate(tmp_path / "m", (keys[0], x), labels, pairs[:100])
