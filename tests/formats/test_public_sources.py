"""The readers on generated files in the public layouts, and on the real samples there are."""

import tarfile
import zipfile

import numpy as np
import pytest
from corpora import tokens_of
from numpy.testing import assert_allclose, assert_array_equal
from public_layouts import (
    CLASSES,
    CONCEPTS,
    LANGUAGES,
    TEST_CLASSES,
    build_public_sources,
    mat_bytes,
    write_tar,
    write_zip,
)

from hubless.errors import HublessWarning, InputError
from hubless.formats.pairs import pair_rows
from hubless.formats.sources.features import (
    read_attributes,
    read_features,
    read_test_classes,
)
from hubless.formats.sources.xlsa17 import read_xlsa_split
from hubless.formats.vectors import read_vectors


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return tmp_path_factory.mktemp("sources")


@pytest.fixture(scope="module", autouse=True)
def world(sources):
    return build_public_sources(sources)


def unzipped(folder, *archives):
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    return folder


@pytest.mark.parametrize("language", LANGUAGES)
def test_all_corpora_of_a_language_give_the_same_sentences(sources, world, language):
    if language == "ja":
        pytest.importorskip("fugashi", reason="needs the extra hubless[japanese]")
    text = tokens_of(sources / f"{language}wiki-latest-pages-articles.xml.bz2")
    assert set(text.split()) == set(world.words[language])
    polyglot = tokens_of(sources / f"{language}_wiki_text.tar.lzma")
    assert polyglot.replace(" .", "").split() == text.split()
    assert tokens_of(sources / f"20231101.{language}") == text


@pytest.mark.parametrize("language", LANGUAGES[:-1])
def test_the_dictionaries_fit_the_fasttext_vectors(sources, language):
    source, target = (read_vectors(sources / f"wiki.{side}.vec").keys for side in (language, "en"))
    sizes = {"_en": CONCEPTS, "-en.txt": CONCEPTS, "-en.0-5000.txt": 240, "-en.5000-6500.txt": 60}
    for ending, size in sizes.items():
        pairs = pair_rows(sources / f"{language}{ending}", source, target)
        assert len(pairs.source) == size
        assert_array_equal(pairs.source, pairs.target)


def test_decaf_from_its_archive_and_from_its_folder(sources, world, tmp_path):
    with tarfile.open(sources / "AwA-features-decaf.tar.bz2") as archive:
        archive.extractall(tmp_path, filter="data")
    names = np.array(CLASSES)[world.labels]
    order = np.argsort(names, kind="stable")
    for path in (archive.name, tmp_path / "Animals_with_Attributes" / "Features" / "decaf"):
        keys, matrix = read_features(path)
        assert keys == names[order].tolist()
        assert_array_equal(matrix, world.decaf[order].astype(np.float32), strict=True)


def test_resnet_features_in_every_form(sources, world, tmp_path):
    base, features, xlsa = (
        sources / name for name in ("AwA2-base.zip", "AwA2-features.zip", "xlsa17.zip")
    )
    awa2 = unzipped(tmp_path, base, features, xlsa) / "Animals_with_Attributes2"
    names = [CLASSES[label] for label in world.labels]
    np.savez(tmp_path / "mine.npz", X=world.resnet, labels=names)
    rows = zip(names, world.resnet.tolist(), strict=True)
    (tmp_path / "mine.csv").write_text("".join(f"{name},{str(row)[1:-1]}\n" for name, row in rows))
    for keys, matrix in (
        read_features(features, classes=base),
        read_features(features, classes=awa2 / "classes.txt"),
        read_features(awa2),
        read_features(awa2 / "Features/ResNet101/AwA2-features.txt", classes=base),
        read_features(xlsa, dataset="AWA2"),
        read_features(tmp_path / "xlsa17", dataset="awa2"),
        read_features(tmp_path / "xlsa17/data/CUB"),
        read_features(tmp_path / "xlsa17/data/CUB/res101.mat"),
        read_features(tmp_path / "mine.npz"),
        read_features(tmp_path / "mine.csv"),
    ):
        assert keys == names
        assert_array_equal(matrix, world.resnet.astype(np.float32), strict=True)


@pytest.mark.parametrize("name", ["AwA-base.tar.bz2", "AwA2-base.zip"])
def test_a_base_archive(sources, world, name):
    with pytest.warns(HublessWarning, match="2 of 2,125 values"):
        keys, matrix = read_attributes(sources / name)
    expected = world.attributes.copy()
    expected[0, :2] = expected[1:, :2].mean(axis=0)
    assert keys == list(CLASSES)
    assert_allclose(matrix, expected, rtol=1e-5)
    assert read_test_classes(sources / name) == list(TEST_CLASSES)


def test_the_xlsa_split_counts_from_zero(sources, world):
    split = read_xlsa_split(sources / "xlsa17.zip", dataset="SUN")
    assert sorted(np.concatenate(split)) == list(range(len(world.labels)))
    assert {CLASSES[label] for label in world.labels[split.test_unseen]} == set(TEST_CLASSES)
    assert read_test_classes(sources / "xlsa17.zip", dataset="SUN") == list(TEST_CLASSES)


def test_what_must_be_named_is_asked_for(sources):
    with pytest.raises(InputError, match="each of APY, AWA1, AWA2, CUB, SUN"):
        read_features(sources / "xlsa17.zip")
    with pytest.raises(InputError, match="Did you mean 'CUB'"):
        read_attributes(sources / "xlsa17.zip", dataset="CUB2")
    with pytest.raises(InputError, match=r"Set classes to the path of AwA2-base\.zip"):
        read_features(sources / "AwA2-features.zip")
    for base in ("AwA-base.tar.bz2", "AwA2-base.zip"):
        with pytest.raises(InputError, match="no features in a known layout"):
            read_features(sources / base)


@pytest.mark.parametrize(
    ("image", "cause"),
    [("1 2", "2 values where"), ("1 nan 3", "NaN"), ("1 x 3", "other than"), ("", "empty")],
)
def test_a_bad_decaf_image_is_named(tmp_path, image, cause):
    path = write_tar(tmp_path / "f.tar", {"decaf/yak/1.txt": "1 2 3", "decaf/yak/2.txt": image})
    with pytest.raises(InputError, match=rf"decaf/yak/2\.txt.*{cause}"):
        read_features(path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("AwA2-features.txt", "1 2\n3", "line 2: has 1 values"),
        ("AwA2-features.txt", "1 2\n", "2 labels but 1 rows"),
        ("AwA2-labels.txt", "0\n1\n", "other than 1 to 2"),
        ("classes.txt", "yak\nlynx\n", "numbered from 1"),
    ],
)
def test_awa2_files_that_do_not_agree(tmp_path, name, text, cause):
    files = {"AwA2-features.txt": "1 2\n3 4", "AwA2-labels.txt": "2\n1", "classes.txt": "1 a\n2 b"}
    with pytest.raises(InputError, match=cause):
        read_features(write_zip(tmp_path / "f.zip", files | {name: text}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (mat_bytes(features=np.ones((3, 2)), labels=[0, 1]), "count from 1"),
        (mat_bytes(features=np.ones((3, 2)), labels=[1, 99]), "names only 25"),
        (mat_bytes(features=np.ones((2, 3)), labels=[1, 2]), "2 columns"),
        (mat_bytes(features=np.full((3, 2), np.inf), labels=[1, 2]), "infinity"),
        (mat_bytes(features=np.ones((3, 2))), "lacks labels"),
        (mat_bytes(features=np.ones((3, 2)), labels=[1, 2])[:-9], "cut off"),
        (b"some text", "not a MATLAB file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_res101_file(sources, tmp_path, content, cause):
    with zipfile.ZipFile(sources / "xlsa17.zip") as archive:
        (tmp_path / "att_splits.mat").write_bytes(archive.read("xlsa17/data/CUB/att_splits.mat"))
    (tmp_path / "res101.mat").write_bytes(content)
    with pytest.raises(InputError, match=rf"res101\.mat.*{cause}"):
        read_features(tmp_path)


def test_a_split_that_tests_on_training_examples_is_refused(tmp_path):
    path = tmp_path / "att_splits.mat"
    path.write_bytes(mat_bytes(trainval_loc=[1, 2], test_seen_loc=[2], test_unseen_loc=[3]))
    with pytest.raises(InputError, match="share examples"):
        read_xlsa_split(path)


@pytest.mark.parametrize(("dataset", "images"), [("AWA1", 30_475), ("AWA2", 37_322)])
def test_the_real_splits_cover_every_image_once(shared_data, dataset, images):
    split = read_xlsa_split(shared_data / "images" / "xlsa17" / dataset / "att_splits.mat")
    assert_array_equal(np.sort(np.concatenate(split)), np.arange(images))


def test_the_real_attributes_agree_between_the_two_layouts(shared_data):
    images = shared_data / "images"
    with pytest.warns(HublessWarning, match="4 of 4,250"):
        base = read_attributes(images / "awa" / "base")
    xlsa = read_attributes(images / "xlsa17", dataset="AWA2")
    assert base.keys == xlsa.keys
    unit = base.matrix / np.linalg.norm(base.matrix, axis=1, keepdims=True)
    assert_allclose(unit[1:], xlsa.matrix[1:], atol=1e-6)  # the first class has the gaps
    assert len(set(read_test_classes(images / "awa/base/testclasses.txt")) & set(base.keys)) == 10
