"""The detector and the recognizer, each loaded once for each process."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgel.errors import ModelUnavailable
from edgel.media.picture import Pixels
from edgel.settings import settings


class Network:
    def __init__(self, model: Path | bytes) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Every input has another shape, so a plan of its memory would serve only once.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, pixels: Pixels) -> NDArray[Any]:
        """The output for one RGB picture. The networks take BGR planes from -1 to 1."""
        planes = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None, ::-1], np.float32)
        planes *= 2 / 255
        planes -= 1
        return self._session.run(None, {"x": planes})[0][0]


@cache
def detector() -> Network:
    return Network(_bundled("PP-OCRv6_det_small.onnx"))


@cache
def recognizer() -> tuple[Network, list[str]]:
    """The network, and the character of each of its classes. The first is CTC's blank."""
    if not (path := settings().ocr_model):
        from edgel.ocr.quantization import quantized  # Importing onnx is slow.

        return _with_characters(Network(quantized(_bundled("PP-OCRv6_rec_small.onnx"))))
    try:
        return _with_characters(Network(path))
    except Exception as error:  # The errors of ONNX Runtime share no base class.
        raise ModelUnavailable(
            f"EDGEL_OCR_MODEL: {path} is not one of RapidOCR's recognition models in ONNX form."
        ) from error


def _with_characters(network: Network) -> tuple[Network, list[str]]:
    return network, ["", *network.metadata["character"].splitlines(), " "]


def _bundled(name: str) -> Path:
    return Path(str(files("rapidocr") / "models" / name))
