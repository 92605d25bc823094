"""Generated bibliographic records, whose people, words and venues are all made up."""

from functools import partial

import numpy as np
import polars as pl

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SUBJECTS = 8


def generate_records(
    seed: int = 0, names: int = 8, records_per_name: int = 100, authors_per_name: int = 12
) -> pl.DataFrame:
    """Records of names such as `K. Namesakec`, each shared by authors of very unequal output.

    Each author has a subject, favourite words and venues within it, a circle of co-authors and a
    span of years. Namesakes may share a subject, and a record may have no co-author of the circle.
    """
    rng = np.random.default_rng(seed)
    words = partial(made_up_words, rng)

    def zipf(items: np.ndarray, count: int) -> list:
        weights = 1 / np.arange(1, len(items) + 1)
        return rng.choice(items, count, p=weights / weights.sum()).tolist()

    def people(count: int) -> np.ndarray:
        return np.char.title(np.char.add(np.char.add(words(count, 2), " "), words(count, 3)))

    common, strangers = words(400, 2), people(2000)
    jargon = [words(200, 3) for _ in range(SUBJECTS)]
    venues = [np.char.upper(words(15, 2)) for _ in range(SUBJECTS)]
    records: list[dict[str, str | None]] = []
    for number in range(names):
        letters = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        name = f"{rng.choice(_SYLLABLES)[0].upper()}. Namesake{letters}"
        output = np.bincount(zipf(np.arange(authors_per_name), records_per_name))
        for author, papers in enumerate(output):
            subject, debut = rng.integers(SUBJECTS), rng.integers(1980, 2010)
            circle = people(3 + papers // 2)
            favourite_words = rng.choice(jargon[subject], 25)
            favourite_venues = rng.choice(venues[subject], 6)
            for _ in range(papers):
                byline = zipf(circle, rng.poisson(1.5)) + zipf(strangers, rng.poisson(0.5))
                title = zipf(common, 2 + rng.poisson(2)) + zipf(jargon[subject], 2)
                title += zipf(favourite_words, rng.poisson(1.5))
                records.append(
                    {
                        "record_id": f"generated-{len(records) + 1}",
                        "name": name,
                        "author_id": f"namesake{letters}-{author + 1}",
                        "coauthors": ";".join(dict.fromkeys(byline)) or None,
                        "title": " ".join(rng.permutation(title)).capitalize(),
                        "venue": zipf(favourite_venues, 1)[0],
                        "year": str(debut + rng.integers(15)),
                    }
                )
    table = pl.DataFrame(records, schema=dict.fromkeys(records[0], pl.String))
    return table[rng.permutation(len(records))]


def made_up_words(rng: np.random.Generator, count: int, syllables: int) -> np.ndarray:
    return np.array(["".join(word) for word in rng.choice(_SYLLABLES, (count, syllables))])
