import subprocess
import sys
from pathlib import Path

import pytest

from hubless.downloads.addresses import cache_path, without_credentials
from hubless.errors import InputError
from hubless.pipeline.checking import check_config
from hubless.pipeline.failures import error_line


@pytest.mark.parametrize(
    "url", ["HTTP://a:p@ss@h/f", "HTTP://token@h/f?key=1", "HTTP://h/f#key", "HTTP://h/f"]
)
def test_no_part_of_a_password_or_a_query_is_left(url):
    assert without_credentials({url: [f"see {url} or ask a@b", 1, None]}) == {
        "HTTP://h/f": ["see HTTP://h/f or ask a@b", 1, None]
    }


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("http://h/my file.vec?token=secret", "http://h/my file.vec"),
        ("http://a@h/f?x=1 and https://b:c@i/g?y=2", "http://h/f and https://i/g"),
        ("data/ftp:/me:secret@h/f?token=secret is missing", "data/ftp:/h/f is missing"),
        ("http://h/f, table #2. Which? Ask a@b", "http://h/f, table #2. Which? Ask a@b"),
    ],
)
def test_an_error_line_shows_addresses_without_credentials(text, shown):
    assert error_line(text) == f"error: {shown}"


@pytest.mark.parametrize(
    "change",
    [
        {"folds": f"http://me:{'secret' * 20}@h/f"},
        {"downloads": {"sha256": {"http://h/f?token=secret": "abc"}}},
    ],
)
def test_a_refused_config_shows_no_credentials(change):
    with pytest.raises(InputError, match="http://h/f") as refusal:
        check_config({"run": ["a"], "methods": ["cca"], **change})
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("https://me:secret@h:81/a%20b/f.vec#x", "downloads/h_81/a b/f.vec"),
        ("https://h/f.vec?token=secret", "downloads/h/1359227d/f.vec"),
    ],
)
def test_cached_downloads_keep_their_paths(url, path):
    assert cache_path(url) == Path(path)


def test_it_is_light_to_import():
    code = "import sys, hubless.downloads.addresses; "
    code += "sys.exit(bool({'numpy', 'requests'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
