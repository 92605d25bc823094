"""A `SHA256SUMS` file, which lists the shards of a data set with their checksums."""

import re
from pathlib import Path

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.paths import natural_order
from hubless.formats.streams import check_member, open_bytes, read_whole

CHECKSUMS = "SHA256SUMS"
_LISTED = re.compile(r"([0-9a-fA-F]{64})[ \t]+\*?(?:\./)?([^\0]+)")


def read_checksums(path: Path) -> dict[str, str]:
    """Return the SHA-256 of each file that `path` lists, keyed and sorted by its name."""
    with open_bytes(path) as stream:
        text = read_whole(path, stream, limits.MAX_LIST_BYTES).decode("utf-8-sig", "replace")
    checksums = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if listed := _LISTED.fullmatch(line):
            check_member(path, listed[2])
            checksums[listed[2]] = listed[1]
        elif line:
            raise InputError(
                f"{path}, line {number}: is not a SHA-256 and the name of a file, as `sha256sum` "
                "writes them. Delete the list, and fetch it again."
            )
    return {name: checksums[name] for name in sorted(checksums, key=natural_order)}


def listed_shards(path: Path) -> list[Path]:
    """Return the files of the list that `path` is or contains, or none if there is no list."""
    listing = path / CHECKSUMS if (path / CHECKSUMS).is_file() else path
    if listing.name != CHECKSUMS:
        return []
    shards = [listing.parent / name for name in read_checksums(listing)]
    if lost := [shard.name for shard in shards if not shard.is_file()]:
        raise InputError(
            f"{listing}: {len(lost)} of its shards are missing, such as {lost[0]}. Put them "
            "beside it; or delete the list, if it was downloaded, to fetch what is missing."
        )
    return shards
