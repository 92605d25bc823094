"""How many other people are likely to bear a name, from how common its parts are in the collection.

Among M people, λ = M · p(given name) · p(surname) others are expected to have both. Two records of
the name then have the odds of one author multiplied by 1 + 1/λ: nothing for `Wei Wang`, and much
for a name whose parts nobody else has.

M depends on how the records were chosen. Those found by searching for a name are drawn from all
authors. A name that merely turns up in a bibliography is drawn from the people in it.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from math import prod

import numpy as np

from hubless.formats.records.bylines import EAST_ASIAN
from hubless.names.collection import Collection
from hubless.names.people import Person

ALL_AUTHORS = 1e7
LEADING_NAMES, NEARLY_ALL = 20, 0.9
# The shares of all people that have a name's part, before the collection is counted.
RARE_SURNAME, COMMON_SURNAME, RARE_GIVEN_NAME, INITIAL = 2e-5, 3e-3, 2e-4, 0.06
# A part that turns up once among fifty people is not borne by 2% of everyone.
PRIOR_PEOPLE = 2000
# A small file cannot show that these are common.
COMMON_SURNAMES = frozenset(
    """
    wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang
    xie song tang han feng deng cao peng zeng xiao tian dong yuan pan yu jiang cai du ye cheng su
    wei lu ding ren shen yao cui zhong tan fan jin shi liao jia xia fu fang bai zou meng xiong qin
    qiu yin xue yan duan lei hou long tao gu mao hao gong shao wan qian dai chang chan wong ng ho
    hsu tsai chu lai lam leung chung kim lee park choi jung kang cho yoon jang lim oh seo shin kwon
    hwang ahn hong nguyen tran le pham hoang sato suzuki takahashi tanaka watanabe ito yamamoto
    nakamura kobayashi kato yoshida yamada sasaki saito matsumoto inoue kumar singh sharma gupta
    patel das jain shah reddy rao mishra agarwal verma yadav roy khan ali ahmed ahmad hassan hussain
    rahman islam mohamed ibrahim smith johnson williams brown jones miller davis wilson anderson
    taylor thomas moore martin jackson thompson white harris clark lewis robinson walker young allen
    king wright scott hill green adams baker nelson campbell mitchell roberts evans murphy garcia
    rodriguez martinez hernandez lopez gonzalez perez sanchez fernandez gomez silva santos oliveira
    souza pereira ferreira costa muller mueller schmidt schneider fischer weber meyer wagner becker
    rossi ivanov cohen jensen hansen nielsen andersson johansson yilmaz
    """.split()  # noqa: SIM905
)


def expected_namesakes(collection: Collection, rows: np.ndarray) -> np.ndarray:
    """(rows, 2): λ for the name as written, and for its initial and surname alone."""
    parts = [_parts(person) for person in collection.persons]
    spelt = {(given, surname) for given, surname in parts if given[1:]}
    # J. Smith is most likely the collection's John Smith, and no further bearer of the surname.
    unspelt = {(given[:1], surname) for given, surname in parts}
    unspelt -= {(given[0], surname) for given, surname in spelt}
    given_names = Counter(given for given, _ in spelt)
    surnames = Counter(surname for _, surname in spelt | unspelt)
    people = len(spelt) + len(unspelt)

    def chances(given: str, surname: str) -> tuple[float, float]:
        common = surname in COMMON_SURNAMES or EAST_ASIAN.match(surname)
        of_surname = (surnames[surname] - 1) / (people + PRIOR_PEOPLE)
        of_surname += COMMON_SURNAME if common else RARE_SURNAME
        of_initial = INITIAL if given else 1
        of_given = (given_names[given] - 1) / (len(spelt) + PRIOR_PEOPLE) + RARE_GIVEN_NAME
        return of_surname * (of_given if given[1:] else of_initial), of_surname * of_initial

    authors, of_row = np.unique(collection.authors[rows], return_inverse=True)
    found = np.array([chances(*parts[author]) for author in authors])
    return found[of_row] * populations(collection)[rows, None]


def populations(collection: Collection) -> np.ndarray:
    """M for each record.

    If a few names are on nearly every paper, they may have been searched for. In an institution's
    export they are not, and a name that is on many papers is just that of a prolific person.
    """
    blocks, papers = collection.person_blocks[collection.authors], collection.papers
    leading = np.isin(blocks, np.argsort(-np.bincount(blocks), kind="stable")[:LEADING_NAMES])
    is_search = len(np.unique(papers[leading])) > NEARLY_ALL * papers.max()
    searched = np.minimum(1, is_search * collection.shares + searched_share(collection) ** 2)
    return np.maximum(len(set(map(_parts, collection.persons))), ALL_AUTHORS * searched)


def chance_of_parts(collection: Collection) -> Callable[[Iterable[str]], float]:
    """The chance that a stranger's name has these words and initials, in any place."""
    names = {frozenset(person.parts) for person in collection.persons}
    holders = Counter(chain.from_iterable(names))

    @cache
    def chance(part: str) -> float:
        if len(part) == 1:
            return INITIAL
        here = max(holders[part] - 1, 0) / (len(names) + PRIOR_PEOPLE)
        return here + (COMMON_SURNAME if part in COMMON_SURNAMES else RARE_GIVEN_NAME)

    return lambda parts: prod(map(chance, parts))


def searched_share(collection: Collection) -> float:
    """The share of co-authors with no records of their own: near 1 if names were searched for."""
    has_records = np.isin(collection.person_blocks, collection.person_blocks[collection.authors])
    mentions = collection.bylines.sum(axis=0)
    return 1 - mentions @ has_records / mentions.sum() if mentions.any() else 1.0


def _parts(person: Person) -> tuple[str, str]:
    if not person.given and EAST_ASIAN.match(person.surname):
        return f"-{person.surname[1:]}", person.surname[0]
    spelt = [name for name in (*person.given, person.compound) if name[1:]]
    return "".join((spelt or person.given)[:1]), person.surname
