"""The model file. `docs/your-data.md` describes its format."""

from .model_file import load_model, save_model

__all__ = ["load_model", "save_model"]
