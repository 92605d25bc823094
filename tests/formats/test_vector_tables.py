"""Vectors in tables as pandas, R, databases and embedding services write them."""

import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from typer.testing import CliRunner

from hubless import HublessWarning, InputError
from hubless.cli.app import app
from hubless.cli.arguments import Reading
from hubless.formats.inputs import as_space
from hubless.formats.sources.features import read_features
from hubless.formats.vectors import read_rows, read_vectors

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")

KEYS = ["oak", "red, fir", "null", "007", 'a "b"']
IDS = [410, 77, 9012, 5, 38]
NUMBERED = list("01234")
MATRIX = np.random.default_rng(1).normal(size=(5, 9)).round(4).astype(np.float32)
LISTS = [[float(str(value)) for value in row] for row in MATRIX]
COUNTS = np.random.default_rng(2).permutation(45).reshape(5, 9)


def wide(matrix=MATRIX, **before):
    return pd.concat([pd.DataFrame(before), pd.DataFrame(matrix)], axis=1).rename(columns=str)


def listed(cells=LISTS, **before):
    return pd.DataFrame({**before, "embedding": cells})


def store(folder, data, name="vectors"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / name


def bare(matrix, separator=","):
    return pd.DataFrame(matrix).to_csv(header=False, index=False, sep=separator)


def assert_space(space, keys, matrix=MATRIX):
    assert space.keys == list(map(str, keys))
    assert space.matrix.dtype == np.float32
    np.testing.assert_array_equal(space.matrix, matrix)


NOTES = ["two\nlines", "x", "x", "x", "x"]
JSON_LINES = listed(word=KEYS, meta=[{"a": 1}] * 5).to_json(orient="records", lines=True)
BY_KEY = dict(zip(KEYS, LISTS, strict=True))
WORDS = {
    "lists": listed(word=KEYS).to_csv(index=False),
    "lists, index": listed(word=KEYS).to_csv(),
    "lists, no header": listed(word=KEYS).to_csv(index=False, header=False),
    "lists, tabs": listed(word=KEYS).to_csv(sep="\t"),
    "lists, semicolons, utf-16": listed(word=KEYS).to_csv(sep=";").encode("utf-16"),
    "lists first": listed(tree=KEYS).iloc[:, ::-1].to_csv(index=False),
    "lists amid notes": listed(note=NOTES, tree=KEYS, n_tokens=IDS).assign(p=0.5).to_csv(),
    "lists, an empty last column": listed(word=KEYS).assign(note=None).to_csv(),
    "wide, a sparse last column": wide(word=KEYS).assign(note=["a", "", "", "", ""]).to_csv(),
    "printed arrays": listed(list(MATRIX), word=KEYS).to_csv(),
    "printed scalars": listed([list(row) for row in MATRIX], word=KEYS).to_csv(),
    "tuples": listed(list(map(tuple, LISTS)), word=KEYS).to_csv(),
    "nested": listed([[row] for row in LISTS], word=KEYS).to_csv(),
    "postgres": listed(word=KEYS).to_csv().replace("[", "{").replace("]", "}"),
    "no brackets": listed([",".join(map(str, r)) for r in LISTS], word=KEYS).to_csv(sep="\t"),
    "wide, index": wide(word=KEYS).to_csv(),
    "wide, index twice": wide(**{"Unnamed: 0": range(5), "word": KEYS}).to_csv(),
    "wide, index, no header": wide(word=KEYS).to_csv(header=False),
    "wide, key last": wide().assign(word=KEYS).to_csv(index=False),
    "wide, class last": wide(tree=KEYS).assign(kind=list("aaaab")).to_csv(index=False),
    "wide, quoted decimal commas": wide(word=KEYS).to_csv(index=False, decimal=","),
    "write.table": wide()
    .add_prefix("V")
    .set_axis(KEYS)
    .to_csv(sep=" ", quoting=2, index_label=False),
    "pipes": listed(word=KEYS).to_csv(sep="|"),
    "an id among texts": listed(title=list("vwxyz"), doc_id=KEYS).to_csv(),
    "lists as text in parquet": listed(list(map(str, LISTS)), word=KEYS).to_parquet(),
    "lists as text in json": listed(list(map(str, LISTS)), word=KEYS).to_json(orient="records"),
    "json lines": JSON_LINES,
    "json lines from windows": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "json lines, wide": wide(word=KEYS)
    .astype(dict.fromkeys("012345678", str))
    .astype(dict.fromkeys("012345678", float))
    .to_json(orient="records", lines=True),
    "json": listed(word=KEYS).to_json(orient="records"),
    "json, indented": listed(word=KEYS).to_json(orient="records", indent=2),
    "json by key": json.dumps(BY_KEY),
    "json by key, indented": json.dumps(BY_KEY, indent=1),
    "a count": wide(word=KEYS, count=IDS).to_csv(index=False),
    "columns in another order": wide(word=KEYS).iloc[:, ::-1].add_prefix("d").to_parquet(),
    "an id and a class": wide(id=KEYS, label=list("vwxyz")).to_csv(index=False),
    "elasticsearch": "".join(
        json.dumps({"_id": key, "_score": 1.0, "_source": {"name": f"{key}!", "v": row}}) + "\n"
        for key, row in BY_KEY.items()
    ),
    "a batch of replies": "".join(
        json.dumps({"id": f"{key}!", "custom_id": key, "body": {"data": [{"embedding": row}]}})
        + "\n"
        for key, row in BY_KEY.items()
    ),
    "chroma": json.dumps({"ids": KEYS, "embeddings": LISTS, "uris": None, "included": ["a"]}),
    "qdrant": json.dumps(
        {"result": {"points": [{"id": k, "vector": v} for k, v in BY_KEY.items()]}, "time": 0.1}
    ),
    "arrow": pl.DataFrame({"word": KEYS, "v": LISTS}).write_ipc_stream(None).getvalue(),
    "parquet of encode": listed(**{"class": KEYS[::-1], "key": KEYS}).to_parquet(),
}
IDENTIFIED = {
    "id after the index": wide(id=IDS).to_csv(),
    "typed with spaces": wide(id=IDS).to_csv().replace(",", ", "),
    "id and label": wide(doc_id=IDS).assign(label=1).to_csv(index=False),
    "id and lists": listed(movieId=IDS).to_csv(),
    "json": listed(_id=IDS).to_json(orient="records", lines=True),
    "parquet": wide(item_id=IDS).to_parquet(),
    "parquet, id last": wide().assign(userID=IDS).to_parquet(),
    "parquet lists": listed(qid=IDS, group=["a"] * 5).to_parquet(),
}
KEYLESS = {
    "index": wide().to_csv(),
    "lists": listed().to_csv(index=False),
    "json lines of lists": "".join(f"{row}\n" for row in LISTS),
    "json matrix": json.dumps(LISTS),
}
FORMS = {
    f"{kind}: {name}": (data, keys)
    for kind, forms, keys in [
        ("words", WORDS, KEYS),
        ("ids", IDENTIFIED, IDS),
        ("no keys", KEYLESS, NUMBERED),
    ]
    for name, data in forms.items()
}


@pytest.mark.parametrize("form", FORMS)
def test_every_table_gives_the_same_space(tmp_path, form):
    data, keys = FORMS[form]
    path = store(tmp_path, data)
    assert_space(read_vectors(path), keys)
    packed = store(tmp_path, gzip.compress(path.read_bytes()), "vectors.gz")
    assert_space(read_vectors(packed, limit=2), keys[:2], MATRIX[:2])


def test_long_printed_arrays_past_the_first_block(tmp_path):
    matrix = np.random.default_rng(0).integers(-99, 99, (300, 384)) / 64
    assert_space(read_vectors(store(tmp_path, listed(list(matrix)).to_csv())), range(300), matrix)


@pytest.mark.parametrize(
    ("data", "keys", "named"),
    [
        (wide(a=IDS).to_csv(index=False, header=False), IDS, 1),
        (wide(sku=IDS).to_parquet(), IDS, "sku"),
        (listed(sku=IDS).to_parquet(), IDS, "SKU"),
        (listed(size=[1] * 5).to_parquet(), NUMBERED, "none"),
        (listed(id=IDS, text=KEYS).to_csv(), KEYS, "text"),
        (listed(id=IDS, a=KEYS, b=KEYS).to_parquet(), IDS, "id"),
        (listed(id=IDS, label=KEYS).to_parquet(), IDS, "id"),
        (bare(MATRIX, " "), NUMBERED, "none"),
        (wide().to_csv(index=False), NUMBERED, "none"),
    ],
    ids=range(9),
)
def test_the_rules_choose_the_keys_that_a_flag_would(tmp_path, data, keys, named):
    assert_space(read_vectors(store(tmp_path, data)), keys)
    assert_space(read_vectors(tmp_path / "vectors", key_column=named), keys)


@pytest.mark.parametrize("separator", ", \t")
def test_a_matrix_of_whole_numbers_never_loses_a_column_unasked(tmp_path, separator):
    path = store(tmp_path, bare(COUNTS, separator))
    with pytest.raises(InputError, match="--key-column 1, or --key-column none"):
        read_vectors(path)
    assert_space(read_vectors(path, key_column="none"), NUMBERED, COUNTS)
    assert_space(read_vectors(path, key_column=1), COUNTS[:, 0], COUNTS[:, 1:])
    headed = wide(COUNTS).add_prefix("n").to_csv(index=False, sep=separator)
    assert_space(read_vectors(store(tmp_path, headed)), NUMBERED, COUNTS)


@pytest.mark.parametrize(("table", "index"), [(wide, True), (listed, True), (listed, False)])
def test_keys_keep_their_white_space(tmp_path, table, index):
    keys = ["the", " the", "two\nlines", "the ", "a"]
    assert_space(read_vectors(store(tmp_path, table(word=keys).to_csv(index=index))), keys)


def test_an_id_that_has_been_through_floats_is_no_dimension(tmp_path):
    ids = list(map(float, IDS))
    assert_space(read_vectors(store(tmp_path, wide(id=ids).to_csv())), ids)


def test_a_named_pandas_index_that_counts(tmp_path):
    frame = wide().set_axis(pd.RangeIndex(10, 20, 2, name="item"))
    assert_space(read_vectors(store(tmp_path, frame.to_parquet())), range(10, 20, 2))


def test_the_comment_that_savetxt_puts_first(tmp_path):
    np.savetxt(tmp_path / "v", MATRIX, header="my vectors")
    with pytest.warns(HublessWarning, match="1 lines above the first vector"):
        assert_space(read_vectors(tmp_path / "v", key_column="none"), NUMBERED)


def test_headings_that_are_numbers(tmp_path):
    rows = "a,0.5,1.5\nb,2.5,3.5\n"
    assert read_vectors(store(tmp_path, "item,0,1\n" + rows)).keys == ["a", "b"]
    with pytest.raises(InputError, match=r"may be a header or a vector. Give --key-column land"):
        read_vectors(store(tmp_path, "land,2019,2020\na,1,7\nb,3,4\n"))
    assert read_vectors(tmp_path / "vectors", key_column="land").keys == ["a", "b"]
    for header in ("land,2019,2020\n", "tree,0,1\n"):
        assert read_vectors(store(tmp_path, header + rows)).keys == ["a", "b"]
    assert read_vectors(tmp_path / "vectors", key_column="tree").keys == ["a", "b"]
    assert read_vectors(store(tmp_path, "tree,0.0,1.0\n" + rows)).keys == ["tree", "a", "b"]


def test_a_run_of_columns_is_read_as_it_stands(tmp_path):
    path = store(tmp_path, wide(word=KEYS, count=IDS).to_csv(index=False))
    assert_space(read_vectors(path, vector_column="count:8"), KEYS, np.c_[IDS, MATRIX])


@pytest.mark.parametrize("write", ["to_csv", "to_parquet"])
def test_columns_by_name(tmp_path, write):
    frame = pd.DataFrame({"a": KEYS, "b": list("vwxyz"), "old": LISTS[::-1], "new": LISTS})
    path = store(tmp_path, getattr(frame.assign(kind=list("ppqqq")), write)(index=False))
    with pytest.raises(InputError, match=r"any of a, b could be the keys.*--key-column"):
        read_vectors(path)
    with pytest.raises(InputError, match=r"any of old, new could be the vectors.*--vector-column"):
        read_vectors(path, key_column="a")
    with pytest.raises(InputError, match=r"unknown --vector-column 'nev'. Did you mean 'new'"):
        read_vectors(path, key_column="a", vector_column="nev")
    with pytest.raises(InputError, match="Its columns are: a, b"):
        read_vectors(path, key_column="a", vector_column="b")
    assert_space(read_vectors(path, key_column="a", vector_column="new"), KEYS)
    assert_space(read_rows(path, key_column="kind", vector_column=4), "ppqqq")


@pytest.mark.parametrize("summaries", [[np.sum], [np.mean], [np.sum, np.max], [np.max, np.mean]])
def test_a_row_that_sums_up_is_refused_whatever_it_is_called(tmp_path, summaries):
    body = np.random.default_rng(0).normal(size=(300, 9))
    last = [summary(body, axis=0).round(2) for summary in summaries]
    names = [*(f"w{row}" for row in range(300)), *["Yhteensä", "Keskiarvo"][: len(last)]]
    with pytest.raises(InputError, match=r"the row '(Yhteensä|Keskiarvo)' is the (sum|mean)"):
        read_vectors(store(tmp_path, wide(np.vstack([body, *last]), word=names).to_csv()))


def test_total_may_be_a_word(tmp_path):
    keys = [*KEYS[:4], "total"]
    assert_space(read_vectors(store(tmp_path, wide(word=keys).to_csv(index=False))), keys)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (listed([*LISTS[:4], [1.5]], word=KEYS).to_csv(), "line 6: has 1 values, where .* 9"),
        (listed([*LISTS[:4], None], word=KEYS).to_csv(), "line 6: '' is not a number"),
        (listed([np.ones(2000) / 2] * 5, word=KEYS).to_csv(), "line 2: .*middle left out"),
        (WORDS["lists"][:-9], "line 6"),
        (WORDS["wide, index"][:-20], "line 6"),
        (JSON_LINES[:-9], "line 5: is cut off"),
        (JSON_LINES + '{"word": "x"}\n', "line 6: has 0 values"),
        (JSON_LINES + f'{{"embedding": {LISTS[0]}}}\n', "line 6: has no 'word'"),
        (JSON_LINES.replace(str(LISTS[2][0]), "null"), "line 3: the vector of 'null' holds NaN"),
        ('{"id": "a", "n": 1, "in": {"m": 2}}\n' * 2, "has no list of numbers"),
        (
            wide(word=list("abcab")).to_csv(index=False),
            "'a' has different vectors, in rows 1 and 4",
        ),
        (
            "word,age,size,x1,x2\na,0.5,1,2,3\n",
            "other columns of numbers beside the series x1 to x2",
        ),
        ("word,d0,d1,d2\na,(1.5),0.5,1.5\nb,(2.5),0.5,1.5\n", "Its columns are: word, d0"),
        ('{"text": "a"}\n{"text": "b"}\n', "Its columns are: text"),
    ],
    ids=range(14),
)
def test_refuses(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read_vectors(store(tmp_path, data))


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (("vectors.tsv", "metadata.tsv"), "".join(f"{key}\n" for key in KEYS)),
        (("vecs.tsv", "meta.tsv"), "\r\n".join(KEYS)),
        (("run_tensor.tsv", "run_metadata.tsv"), "n\tword\n" + "".join(f"1\t{k}\n" for k in KEYS)),
    ],
    ids=range(3),
)
@pytest.mark.parametrize("matrix", [MATRIX, COUNTS], ids=["real", "whole"])
def test_the_projectors_two_files(tmp_path, names, labels, matrix):
    path = store(tmp_path, bare(matrix, "\t"), names[0])
    store(tmp_path, labels, names[1])
    assert_space(read_vectors(path), KEYS, matrix)
    assert_space(read_vectors(path, limit=2), KEYS[:2], matrix[:2])
    assert_space(read_vectors(path, key_column="none"), NUMBERED, matrix)
    store(tmp_path, "a\nb\n", names[1])
    with pytest.raises(InputError, match="2 labels for the 5 vectors"):
        read_vectors(path)


def test_a_folder_of_parquet_parts(tmp_path):
    frame = listed(word=KEYS)
    (tmp_path / "_temporary").mkdir()
    parts = {"part.1": frame[:0], "part.2": frame[:3], "part.10": frame[3:], "_temporary/x": frame}
    for name, part in parts.items():
        part.to_parquet(tmp_path / f"{name}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert_space(read_vectors(tmp_path), KEYS)
    assert_space(read_vectors(tmp_path, limit=4), KEYS[:4], MATRIX[:4])
    listed([[1.0]], word=["x"]).to_parquet(tmp_path / "part.11.parquet")
    with pytest.raises(InputError, match=r"part\.11\.parquet: has other columns or another width"):
        read_vectors(tmp_path)
    store(tmp_path, b"PAR1 cut", "part.11.parquet")
    with pytest.raises(InputError, match=r"part\.11\.parquet: is cut off"):
        read_vectors(tmp_path)


@pytest.mark.parametrize("text", ["kız,1,2\n", "1 2\nkız 1 2\n", ',word,v\n0,kız,"[1, 2]"\n'])
def test_a_named_encoding_is_for_keys_that_are_not_utf_8(tmp_path, text):
    for saved_as in ("cp1254", "utf-8"):
        path = store(tmp_path, text.encode(saved_as))
        assert read_vectors(path, encoding="cp1254").keys == ["kız"]
    with pytest.raises(InputError, match="unknown encoding"):
        read_vectors(path, encoding="turkish")


def read_spaces(paths, key_column):
    return [as_space(file, "") for file in Reading(key_column).files(*paths)]


def test_a_flag_holds_for_all_files_or_for_each_in_turn(tmp_path):
    table = store(tmp_path, listed(a=KEYS, b=list("vwxyz")).to_csv(), "table.csv")
    glove = store(tmp_path, "x 1 2\ny 3 4\n", "glove.txt")
    spaces = read_spaces([table, glove], key_column=["a"])
    assert [space.keys for space in spaces] == [KEYS, ["x", "y"]]
    spaces = read_spaces([glove, table], key_column=["auto", "none"])
    assert [space.keys for space in spaces] == [["x", "y"], NUMBERED]
    with pytest.raises(InputError, match="given 3 times, for 2 files"):
        read_spaces([table, glove], key_column=list("abc"))
    result = CliRunner().invoke(app, ["diagnose", str(table), "--key-column", "b", "--json"])
    assert {hub["key"] for hub in json.loads(result.stdout)["hubs"]} == set("vwxyz")


def test_features_of_classes_may_be_parts_with_a_named_column(tmp_path):
    listed(key=KEYS, kind=list("ppqqq")).to_parquet(tmp_path / "part-0.parquet")
    assert_space(read_features(tmp_path, key_column="kind"), "ppqqq")
