"""The retrieval methods, each imported only when it is first used."""

import pkgutil
from typing import TYPE_CHECKING, Any

from brainseek.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from brainseek.methods.base import Method

METHODS = {
    "pattern": "brainseek.methods.pattern:Pattern",
    "mip-pca": "brainseek.methods.mip_pca:MipPca",
    "neuron": "brainseek.methods.neuron:Neuron",
    "cooccurrence": "brainseek.methods.cooccurrence:Cooccurrence",
    "gift": "brainseek.methods.gift:Gift",
}


def method_type(name: str) -> "type[Method[Any]]":
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}.{did_you_mean(name, METHODS)}", cause="unknown-method")
    return pkgutil.resolve_name(METHODS[name])
