"""Download a folder of a data set on the Hugging Face Hub."""

import shutil
from pathlib import Path

from filelock import FileLock

from hubless.downloads.addresses import hub_folder
from hubless.downloads.checksums import CHECKSUMS
from hubless.downloads.client import CONTACT_HINT, user_agent
from hubless.errors import InputError, writing
from hubless.formats.digests import full_digest
from hubless.progress import report


def download_folder(address: str, destination: Path) -> None:
    """The folder appears once it is whole, with a list of checksums. A later call resumes."""
    partial = destination.with_name(f".{destination.name}.part")
    with writing(destination), FileLock(destination.with_name(f".{destination.name}.lock")):
        if destination.exists():
            return
        try:
            folder = _download(address, partial)
        except Exception as error:  # those of the Hub's HTTP client share no public base
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"the server answered {status}" if status else str(error).partition("\n")[0]
            raise InputError(
                f"{address}: cannot be downloaded: {cause}{CONTACT_HINT * (status == 403)}. Get "
                f"its files some other way, and put them by hand in {destination.absolute()}"
            ) from None
        folder.replace(destination)
        shutil.rmtree(partial)


def _download(address: str, partial: Path) -> Path:
    from huggingface_hub import HfApi
    from huggingface_hub.hf_api import RepoFile
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    name, revision, folder = hub_folder(address)
    hub = HfApi(user_agent=user_agent())
    listed = hub.list_repo_tree(
        name, folder, recursive=True, revision=revision, repo_type="dataset"
    )
    files = [entry for entry in listed if isinstance(entry, RepoFile)]
    if not files:
        raise InputError("the folder has no files")
    lines = []
    for done, file in enumerate(files):
        report(f"Downloading {folder}", done, len(files))
        options = {"revision": revision, "repo_type": "dataset", "local_dir": partial}
        path = Path(hub.hf_hub_download(name, file.path, **options))  # type: ignore[call-overload]
        found = full_digest(path, "sha256")
        if path.stat().st_size != file.size or (file.lfs and found != file.lfs.sha256):
            path.unlink()
            raise InputError(f"{file.path} has another size or SHA-256 than the Hub lists")
        lines.append(f"{found}  {Path(file.path).relative_to(folder).as_posix()}\n")
    (partial / folder / CHECKSUMS).write_text("".join(lines), "utf-8")
    return partial / folder
