"""Pincite: answers that quote their source and name the page."""

import os

__version__ = "0.1.0"

# These libraries read their switch once, on import; subprocesses inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
