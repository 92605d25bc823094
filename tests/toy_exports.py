"""A generated Scopus export, whose people, words and venues are all made up."""

from functools import partial

import numpy as np
import polars as pl

from hubless.datasets.authors import SUBJECTS, made_up_words


def generate_export(papers: int, seed: int = 0, team: int | None = None) -> pl.DataFrame:
    """One row a paper, in the columns of a Scopus export. `team` fixes the authors a paper.

    There is a laboratory for every 20 papers, with a subject, an address and ten people, and
    now and then a guest. Names are drawn from pools of very unequal frequency, so some recur.
    """
    rng = np.random.default_rng(seed)
    words = partial(made_up_words, rng)

    def zipf(items: int, *shape: int, offset: int = 1) -> np.ndarray:
        weights = 1 / np.arange(offset, items + offset)
        return rng.choice(items, shape, p=weights / weights.sum())

    size = team or 10
    labs = -(-papers // 20)
    pool = max(labs * size, 300)
    surnames, given = (
        np.char.title(words(pool, length))[zipf(pool, labs * size, offset=5)] for length in (3, 2)
    )
    towns = np.char.title(words(labs, 3))
    addresses = [f"{town} Institute, {town}" for town in towns]
    common, jargon = words(5000, 2), words(200 * SUBJECTS * 10, 4).reshape(-1, 200)
    venues = np.char.title(words(5 * len(jargon), 3)).reshape(-1, 5)
    subjects = rng.integers(len(jargon), size=labs)
    of_paper = rng.integers(labs, size=papers)
    rows: list[dict[str, str]] = []
    for lab, plain, own in zip(
        of_paper, zipf(len(common), papers, 104), zipf(200, papers, 28), strict=True
    ):
        people = (lab * size + rng.permutation(size)[: team or 1 + rng.poisson(3)]).tolist()
        if not team and rng.random() < 0.5 and (guest := rng.integers(labs * size)) // size != lab:
            people.append(guest)
        plain, own = common[plain].tolist(), jargon[subjects[lab], own].tolist()
        short = [f"{surnames[one]} {given[one][0]}." for one in people]
        ids = [f"{10**10 + one}" for one in people]
        places = [addresses[one // size] for one in people]
        full = [f"{surnames[one]}, {given[one]}" for one in people]
        email = f"{given[people[0]]}.{surnames[people[0]]}@{towns[lab]}.example".lower()
        rows.append(
            {
                "Authors": "; ".join(short),
                "Author full names": "; ".join(map("{} ({})".format, full, ids)),
                "Author(s) ID": "; ".join(ids),
                "Title": " ".join(plain[:4] + own[:4]).capitalize(),
                "Year": str(2005 + rng.integers(20)),
                "Source title": f"Journal of {rng.choice(venues[subjects[lab]])}",
                "Authors with affiliations": "; ".join(map("{}, {}".format, short, places)),
                "Abstract": " ".join(plain[4:] + own[8:]).capitalize(),
                "Author Keywords": "; ".join(own[4:8]),
                "Correspondence Address": f"{short[0]}; {places[0]}; email: {email}",
                "EID": f"generated-{len(rows) + 1}",
            }
        )
    return pl.DataFrame(rows)
