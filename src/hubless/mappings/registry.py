"""Every mapping, by name. A mapping's module is imported only when the mapping is used."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hubless.mappings.recipe import Recipe


class Entry(NamedTuple):
    """
    home         the module of this package that holds a recipe of the mapping's name
    title        the mapping's name in tables and figures
    in_auto      whether `auto` compares it
    is_costly    whether it is slow, so that `auto` prefers any other mapping that is as good
    one_space    whether it takes queries and labels that already share a space
    needs_pairs  whether it cannot be fitted without training pairs
    pairs_only   whether it ignores the unlabelled source vectors
    """

    home: str
    title: str
    in_auto: bool = True
    is_costly: bool = False
    one_space: bool = False
    needs_pairs: bool = True
    pairs_only: bool = False

    @property
    def module(self) -> str:
        return f"{__package__}.{self.home}"


def _without_pairs(home: str, title: str) -> Entry:
    return Entry(home, title, one_space=True, needs_pairs=False)


MAPPINGS = {
    "identity": _without_pairs("one_space", "Cosine")._replace(pairs_only=True),
    "centre": _without_pairs("one_space", "Centred"),
    "whiten": _without_pairs("one_space", "Partly whitened"),
    "self-adapter": _without_pairs("self_adapter", "Self-adapter"),
    "adapter": Entry("adapter", "Adapter", one_space=True, pairs_only=True),
    "ridge-yx": Entry("ridge", "Ridge Y→X", pairs_only=True),
    "ridge-xy": Entry("ridge", "Ridge X→Y", pairs_only=True),
    "procrustes": Entry("procrustes", "Procrustes"),
    "muse": Entry("procrustes", "MUSE's Procrustes", in_auto=False, pairs_only=True),
    "ridge-yx-whitened": Entry("ridge", "Whitened ridge Y→X", pairs_only=True),
    "cca": Entry("cca", "CCA", pairs_only=True),
    "vecmap": Entry("vecmap", "VecMap"),
    "eszsl": Entry("eszsl", "ESZSL", pairs_only=True),
    "sae": Entry("sae", "SAE", pairs_only=True),
    "robust-procrustes": Entry("procrustes", "Robust Procrustes"),
    "document-procrustes": Entry("documents", "Procrustes on documents", in_auto=False),
    "document-self-learning": Entry("documents", "Self-learning from queries", in_auto=False),
    "kernel-ridge-yx": Entry("kernel_ridge", "Kernel ridge Y→X", is_costly=True, pairs_only=True),
    "kernel-ridge-xy": Entry("kernel_ridge", "Kernel ridge X→Y", in_auto=False, pairs_only=True),
    "self-learning": Entry("self_learning", "Self-learning", in_auto=False),
    "contrastive": Entry("contrastive", "Contrastive", is_costly=True),
    "kernel-ridge": Entry("kernel_ridge", "Kernel ridge, both ways", in_auto=False),
    "ensemble": Entry("kernel_ridge", "Ensemble", in_auto=False),
    "prototypes": Entry("prototypes", "Prototypes", in_auto=False, pairs_only=True),
    "network-yx": Entry("network", "Network Y→X", in_auto=False, pairs_only=True),
    "network-xy": Entry("network", "Network X→Y", in_auto=False, pairs_only=True),
}


def recipe_of(name: str) -> "Recipe":
    return getattr(import_module(MAPPINGS[name].module), name.replace("-", "_"))
