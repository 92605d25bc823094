"""A saved index is neither damaged unseen nor overwritten unseen."""

import json
import pickle

import pytest
from indexes import KEYS, LABELS, fitted

from hubless import Index, InputError
from hubless.formats.atomic import _prefix
from hubless.index.folder import _checksum


@pytest.fixture
def folder(tmp_path):
    Index(fitted("ridge-yx+csls"), LABELS[:300], KEYS[:300], output=tmp_path)
    return tmp_path


def test_every_part_has_a_checksum_whatever_its_size(folder):
    [part] = folder.glob("parts-*/vectors.npy")
    with part.open("ab") as file:
        file.truncate(2**26 + 1)
    before = _checksum(part)
    with part.open("rb+") as file:
        file.seek(2**25)
        file.write(b"1")
    assert _checksum(part) != before


def test_a_changed_manifest_is_refused(folder):
    manifest = json.loads((folder / "index.json").read_text())
    (folder / "index.json").write_text(json.dumps(manifest | {"notes": {"probes": 1}}))
    with pytest.raises(InputError, match=r"index\.json is changed"):
        Index.load(folder)


@pytest.mark.parametrize("left", [(), ("lock",), ("lock", "output")])
def test_a_save_clears_what_a_killed_one_left_at_any_point(left, folder):
    leftover = folder / f"{_prefix(folder / 'index.json')}abc.partial"
    leftover.mkdir()
    for name in left:
        (leftover / name).touch()
    Index.load(folder).save(folder)
    assert len(list(folder.iterdir())) == 2


def test_the_second_of_two_changes_to_one_folder_is_refused(folder):
    first, second = Index.load(folder), pickle.loads(pickle.dumps(Index.load(folder)))
    for rows in (slice(300, 310), slice(310, 320)):
        first.add(LABELS[rows], KEYS[rows])
        first.save(folder)
    second.remove(KEYS[:1])
    with pytest.raises(InputError, match="saved by someone else"):
        second.save(folder)
    assert Index.load(folder).keys.tolist() == KEYS[:320].tolist()
