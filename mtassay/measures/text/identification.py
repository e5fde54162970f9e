"""Language identification with the py3langid model, which takes half a second to load and uses 80 MB."""

from functools import cache
from threading import Lock, Thread

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_model_lock = Lock()


@cache
def _load_model() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _get_model() -> LanguageIdentifier:
    with _model_lock:
        return _load_model()


def preload_model() -> None:
    """Load the model in a background thread."""
    Thread(target=_get_model, daemon=True).start()


def unload_model() -> None:
    _load_model.cache_clear()


def detect_language(text: str) -> str | None:
    """Return the language code of `text`, or None for non-linguistic content such as a list of numbers."""
    code: str = _get_model().classify(text)[0]
    return None if code == "zxx" else code


def can_identify(language: str) -> bool:
    return language in _get_model().labels
