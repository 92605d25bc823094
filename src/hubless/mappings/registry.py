"""Every mapping, by name. Light to import: a mapping's module loads when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hubless.mappings.recipe import Recipe


class Entry(NamedTuple):
    """`home` is "module.recipe" in this package.

    `auto` tries the mapping if `in_auto`; a costly one names in `after` a cheap relative that must
    first come near the lead, and in `unless` a like one whose lead makes it needless. A `one_space`
    mapping takes queries and labels that share a space.
    One that is `pairs_only` never looks at the unlabelled source vectors.
    """

    home: str
    title: str
    in_auto: bool = True
    after: str | None = None
    one_space: bool = False
    needs_pairs: bool = True
    pairs_only: bool = False
    unless: str | None = None

    @property
    def has_draft(self) -> bool:
        return self.after == _ROBUST

    @property
    def module(self) -> str:
        return f"{__package__}.{self.home.partition('.')[0]}"


def _without_pairs(home: str, title: str) -> Entry:
    return Entry(home, title, one_space=True, needs_pairs=False)


_ROBUST = "robust-procrustes"

MAPPINGS = {
    "identity": _without_pairs("one_space.identity", "Cosine")._replace(pairs_only=True),
    "centre": _without_pairs("one_space.centre", "Centred"),
    "whiten": _without_pairs("one_space.whiten", "Partly whitened"),
    "self-adapter": _without_pairs("self_adapter.self_adapter", "Self-adapter"),
    "adapter": Entry("adapter.adapter", "Adapter", one_space=True, pairs_only=True),
    "ridge-yx": Entry("ridge.ridge_yx", "Ridge Y→X", pairs_only=True),
    "ridge-xy": Entry("ridge.ridge_xy", "Ridge X→Y", pairs_only=True),
    "procrustes": Entry("procrustes.procrustes", "Procrustes"),
    "muse": Entry("procrustes.muse", "MUSE's Procrustes", in_auto=False, pairs_only=True),
    "ridge-yx-whitened": Entry("ridge.whitened_ridge_yx", "Whitened ridge Y→X", pairs_only=True),
    "cca": Entry("cca.cca", "CCA", pairs_only=True),
    "vecmap": Entry("vecmap.vecmap", "VecMap"),
    "eszsl": Entry("eszsl.eszsl", "ESZSL", pairs_only=True),
    "sae": Entry("sae.sae", "SAE", pairs_only=True),
    _ROBUST: Entry("procrustes.robust_procrustes", "Robust Procrustes"),
    "document-procrustes": Entry(
        "documents.document_procrustes", "Procrustes on documents", in_auto=False
    ),
    "document-self-learning": Entry(
        "documents.document_self_learning", "Self-learning from queries", in_auto=False
    ),
    "kernel-ridge-yx": Entry(
        "kernel_ridge.kernel_ridge_yx", "Kernel ridge Y→X", after="ridge-yx", pairs_only=True
    ),
    "kernel-ridge-xy": Entry(
        "kernel_ridge.kernel_ridge_xy", "Kernel ridge X→Y", in_auto=False, pairs_only=True
    ),
    "self-learning": Entry("self_learning.self_learning", "Self-learning", after=_ROBUST),
    "contrastive": Entry("contrastive.contrastive", "Contrastive", after=_ROBUST),
    "kernel-ridge": Entry("kernel_ridge.kernel_ridge", "Kernel ridge, both ways", in_auto=False),
    "ensemble": Entry("kernel_ridge.ensemble", "Ensemble", after=_ROBUST, unless="contrastive"),
    "prototypes": Entry("prototypes.prototypes", "Prototypes", in_auto=False, pairs_only=True),
    "network-yx": Entry("network.network_yx", "Network Y→X", in_auto=False, pairs_only=True),
    "network-xy": Entry("network.network_xy", "Network X→Y", in_auto=False, pairs_only=True),
}


def recipe_of(name: str) -> "Recipe":
    entry = MAPPINGS[name]
    return getattr(import_module(entry.module), entry.home.partition(".")[2])
