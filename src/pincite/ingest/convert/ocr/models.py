"""The PP-OCR models that come in RapidOCR's wheel, run on one core."""

from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNIZER = "PP-OCRv6_rec_small.onnx"

# In one piece, so that freed parts join up again. Only what is touched takes up memory.
_POOL_BYTES = 256 * 2**20


def run(model: str, picture: Grey) -> NDArray[np.float32]:
    session = _session(model)
    pixels = picture.astype(np.float32) / 127.5 - 1
    batch = np.repeat(pixels[np.newaxis, np.newaxis], 3, axis=1)
    output: NDArray[np.float32] = session.run(None, {session.get_inputs()[0].name: batch})[0][0]
    return output


@cache
def alphabet() -> list[str]:
    """The recognizer's characters by class. The first class stands for no character."""
    characters = _session(RECOGNIZER).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.splitlines(), " "]


@cache
def _runtime() -> Any:
    import onnxruntime as runtime  # type: ignore[import-untyped]

    # The models take turns, so one pool of working memory serves both.
    place = runtime.OrtMemoryInfo(
        "Cpu", runtime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, runtime.OrtMemType.DEFAULT
    )
    pool = runtime.OrtArenaCfg({"initial_chunk_size_bytes": _POOL_BYTES})
    runtime.create_and_register_allocator(place, pool)
    return runtime


@cache
def _session(model: str) -> Any:
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # every line has its own shape
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.log_severity_level = 3
    path = distribution("rapidocr").locate_file(f"rapidocr/models/{model}")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
