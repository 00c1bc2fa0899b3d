"""A model as one safetensors file, to carry it between projects."""

import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..core import InputError, Model
from .atomic import atomic_file

_WEIGHTS = "$weights"


def write_model(model: Model, path: Path) -> None:
    if path.suffix.lower() != ".safetensors":
        raise InputError(f"{path.name}: a model is saved as .safetensors.")
    texts = {name: values.tolist() for name, values in model.arrays.items() if values.dtype.kind == "U"}
    tensors = {name: np.ascontiguousarray(values) for name, values in model.arrays.items() if name not in texts}
    header = json.dumps({"name": model.name, "role": model.role, "settings": model.settings, "texts": texts})
    with atomic_file(path) as partial:
        partial.write_bytes(save(tensors | {_WEIGHTS: np.frombuffer(model.weights, np.uint8)}, {"model": header}))


def read_model(path: Path) -> Model:
    try:
        with safe_open(path, "numpy") as file:
            header, names = json.loads((file.metadata() or {})["model"]), file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
        arrays |= {name: np.array(texts) for name, texts in header["texts"].items()}
        weights = arrays.pop(_WEIGHTS).tobytes()
        return Model(header["name"], header["role"], header["settings"], arrays, weights)
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is not a model that Geomodeler saved, or it is damaged.") from error
