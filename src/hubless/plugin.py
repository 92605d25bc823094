"""The name of a user's own mapping or correction, which carries its code along."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from hubless.errors import InputError

DIRECTIONS = {"-xy": " X→Y", "-yx": " Y→X"}


class Plugin(str):
    """`code` is None where only the name is known, as in a saved model. `file` is for errors."""

    code: Any
    file: str

    def __new__(cls, name: str, code: Any = None, file: str = "") -> Self:
        plugin = super().__new__(cls, name)
        plugin.code, plugin.file = code, file
        return plugin

    @property
    def is_correction(self) -> bool:
        return hasattr(self.code, "label_terms")

    @property
    def is_regressor(self) -> bool:
        return all(hasattr(self.code, method) for method in ("fit", "predict", "get_params"))

    @property
    def shown(self) -> str:
        return self[:-3] + DIRECTIONS[self[-3:]] if self[-3:] in DIRECTIONS else str(self)

    def required(self) -> Any:
        if self.code is None:
            raise MissingPlugin(
                f"this model needs the code of the plugin {self!r}, and hubless never imports what "
                f"a file names. In Python, load it with plugins={{{self!r}: ...}}."
            )
        return self.code

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an error in the block into one line that names the plugin's file."""
        try:
            yield
        except (Exception, SystemExit) as error:
            lines = [
                f", line {frame.lineno}"
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename == self.file
            ]
            place = f"{self.file}{''.join(lines[-1:])}: " if self.file else ""
            kind = type(error) if isinstance(error, InputError) else InputError
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise kind(f"{place}the plugin {self!r} failed: {cause}") from error


class MissingPlugin(InputError):
    """A saved model needs code that the caller has not given."""
