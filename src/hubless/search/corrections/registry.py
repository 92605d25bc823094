"""Every correction, by name. Its module is imported only when the correction is used."""

from collections.abc import Mapping
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, NamedTuple

from hubless.plugin import Plugin

if TYPE_CHECKING:
    from hubless.search.corrections.base import Correction


class Entry(NamedTuple):
    """`home` is "module.Class" in this package; `settings` are its arguments and their defaults."""

    home: str
    title: str
    settings: Mapping[str, float] = {}
    needs_all_queries: bool = False

    @property
    def module(self) -> str:
        return f"{__package__}.{self.home.partition('.')[0]}"


UNCORRECTED = Entry("base.Correction", "")
CORRECTIONS = {
    "nicdm": Entry("nicdm.Nicdm", "NICDM", {"k": 10}),
    "csls": Entry("csls.Csls", "CSLS", {"k": 10}),
    "nnn": Entry("nnn.Nnn", "NNN", {"k": 16, "alpha": 0.75}),
    "margin": Entry("margin.Margin", "ratio margin", {"k": 4}),
    "local-scaling": Entry("local_scaling.LocalScaling", "local scaling", {"k": 10}),
    "mutual-proximity": Entry("mutual_proximity.MutualProximity", "mutual proximity"),
    "inverted-softmax": Entry("inverted_softmax.InvertedSoftmax", "inv. softmax", {"beta": 30.0}),
    "sinkhorn": Entry(
        "sinkhorn.Sinkhorn", "Sinkhorn", {"temperature": 0.25, "iterations": 30}, True
    ),
}


def entry_of(name: str | None) -> Entry:
    if isinstance(name, Plugin):  # its settings are the arguments whose defaults are numbers
        defaults = signature(name.code).parameters.values() if name.code else ()
        settings = {one.name: one.default for one in defaults if type(one.default) in (int, float)}
        return Entry("plugins.correction_from", name.shown, settings)
    return CORRECTIONS[name] if name else UNCORRECTED


def make_correction(name: str | None, settings: Mapping[str, float]) -> "Correction":
    entry = entry_of(name)
    kind = getattr(import_module(entry.module), entry.home.partition(".")[2])
    settings = {**entry.settings, **settings}
    return kind(name, settings) if isinstance(name, Plugin) else kind(**settings)
