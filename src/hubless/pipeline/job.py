"""One job of the workflow, as its script sees it."""

import sys
from dataclasses import dataclass, field
from typing import Any

LIBRARIES = ("hubless", "numpy", "scipy", "sklearn", "gensim", "numba", "pyarrow", "polars")


@dataclass(frozen=True)
class Job:
    """
    script    a file of scripts/, without its ending, whose `main` takes this job
    outputs   what it writes, the first of which stands for the job
    inputs    outputs of other jobs, by role; a role may hold a mapping of paths, at any depth
    files     users' files and downloads, by role
    settings  its slice of the config
    means     settings that cannot change the result, and so rerun nothing
    modules   the library modules that it loads by name, and so without an import to show it
    threads   how many it was given, once it runs
    """

    script: str
    outputs: list[str]
    inputs: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    means: dict[str, Any] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)
    threads: int = 1

    @property
    def output(self) -> str:
        return self.outputs[0]

    def upstream(self) -> list[str]:
        def leaves(value: Any) -> list[str]:
            if isinstance(value, dict):
                return [path for part in value.values() for path in leaves(part)]
            return [value]

        return list(dict.fromkeys(leaves(self.inputs)))

    def notes(self, **facts: Any) -> dict[str, Any]:
        """The metadata of an output: what made it, and any `facts` about it."""
        made = {"parameters": self.settings, "files": self.files, "versions": versions()}
        return {"node": self.script, **made, **facts}


def versions() -> dict[str, str]:
    """Of Python, and of the libraries that this job has used."""
    used = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    return {"python": sys.version.split()[0], **used}
