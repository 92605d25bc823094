"""Resolve the paths and URLs of the config to files on disk."""

from pathlib import Path
from typing import NamedTuple

from hubless.downloads.addresses import HUB, cache_path, is_url, short_hash
from hubless.errors import InputError, reading
from hubless.pipeline.config import SOURCE_KEYS, RetrievalTask, RunConfig, Section
from hubless.pipeline.paths import escape, expand_user

TEXT_ENDINGS = (".vec", ".txt", ".vec.gz", ".txt.gz")


class Source(NamedTuple):
    """A file that a job reads and, for a download, where it comes from."""

    data_dir: Path
    place: Path  # within `data_dir`, unless it is absolute
    url: str | None = None
    sha256: str | None = None
    head_lines: int | None = None

    @property
    def path(self) -> Path:
        return self.data_dir / self.place

    @property
    def name(self) -> str:
        """A name for results and logs. It leaves out the URL, which may hold credentials."""
        ending = self.path.name.encode(errors="replace")[-40:].decode(errors="ignore")
        return escape(f"{ending}-{short_hash(str(self.place))}")


def locate(config: RunConfig, source: str) -> Source:
    """Return where a path or a URL of the config is found on disk."""
    place = cache_path(source) if is_url(source) else expand_user(source)
    return Source(expand_user(config.data_dir), place)


def choose(config: RunConfig, choices: list[str]) -> str:
    """Return the first source that exists on disk, or else the last."""
    return next((one for one in choices if _exists(locate(config, one).path)), choices[-1])


def files_of(config: RunConfig) -> tuple[dict[str, dict[str, Source]], ...]:
    """The files of each space and of each experiment in use, by their keys."""
    return tuple(
        {name: _files(config, section, name) for name in names}
        for section, names in (("spaces", config.spaces_in_use), ("experiments", config.run))
    )


def _files(config: RunConfig, section: str, name: str) -> dict[str, Source]:
    part, found = getattr(config, section)[name], {}
    for key in SOURCE_KEYS:
        if choices := getattr(part, key, None):
            beside = _beside_passages(config, part, choices)
            chosen = choose(config, [*choices, *beside, choices[-1]])
            found[key] = locate(config, chosen)
            if chosen.startswith(HUB) and key != "corpus":
                raise InputError(
                    f"config at {section}.{name}.{key}: only a `corpus` can be a folder on the "
                    "Hub. Give the https address of the file."
                )
            if is_url(chosen):
                # One more line than vectors, for the header.
                head = part.limit + 1 if key == "vectors" and part.limit else None
                head = None if config.sweeps_limit else head
                found[key] = _download(config, chosen, head)
            elif not _exists(found[key].path):
                raise InputError(
                    f"config at {section}.{name}.{key}: {found[key].path} does not exist. Put the "
                    f"file there, or correct the path or `data_dir`, which is {config.data_dir}."
                )
    if (model := getattr(part, "model", None)) and locate(config, model).path.is_dir():
        found["model"] = locate(config, model)
    return found


def _beside_passages(config: RunConfig, part: Section, choices: list[str]) -> list[str]:
    """In BEIR's layout, `qrels/test.tsv` lies beside the corpus."""
    if not isinstance(part, RetrievalTask) or not (texts := config.spaces[part.target].texts):
        return []
    folder = Path(choose(config, texts)).parent
    return [str(folder / choice) for choice in choices if not is_url(choice)]


def _download(config: RunConfig, url: str, head: int | None) -> Source:
    source = locate(config, url)._replace(url=url, sha256=config.downloads.sha256.get(url))
    place = source.place
    if not head or source.sha256 or source.path.exists() or not place.name.endswith(TEXT_ENDINGS):
        return source
    return source._replace(place=place.parent / f"first-{head}-lines" / place.name, head_lines=head)


def _exists(path: Path) -> bool:
    with reading(path):
        return path.exists()
