"""Arrays of one length that grow at their end while others read them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

GROWTH = 1.25


class Columns:
    """What one of these shows never changes: `appended` writes only beyond its end.

    So adding a row costs a row, on average, and a reader needs no lock.
    """

    _rows: dict[Any, int] | None = None  # by key, made on first use and passed on like `_room`

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._shown = dict(arrays)
        self._room: dict[str, np.ndarray] | None = None  # the buffers, until a successor takes them

    def __getitem__(self, name: str) -> np.ndarray:
        return self._shown[name]

    def __len__(self) -> int:
        return len(next(iter(self._shown.values())))

    def appended(self, rows: Mapping[str, np.ndarray]) -> "Columns":
        start, stop = len(self), len(self) + len(Columns(rows))
        room, self._room = self._room, None
        if room is None or stop > len(Columns(room)):
            room = {}
            for name, array in self._shown.items():
                room[name] = np.empty((int(GROWTH * stop), *array.shape[1:]), array.dtype)
                room[name][:start] = array
        for name, buffer in room.items():
            buffer[start:stop] = rows[name]
        longer = Columns({name: buffer[:stop] for name, buffer in room.items()})
        longer._room, longer._rows, self._rows = room, self._rows, None
        if longer._rows is not None:
            longer._rows.update(zip(rows["keys"].tolist(), range(start, stop), strict=True))
        return longer

    def last_rows_of(self, keys: np.ndarray) -> np.ndarray:
        """The last row that has each in the column `keys`, or −1. Only a writer may ask."""
        if self._rows is None:
            self._rows = {key: row for row, key in enumerate(self["keys"].tolist())}
        return np.array([self._rows.get(key, -1) for key in keys.tolist()], np.int64)

    def where(self, kept: np.ndarray) -> "Columns":
        return Columns({name: array[kept] for name, array in self._shown.items()})
