import json
import sys

import pytest

from mtassay.core.errors import InputError
from mtassay.core.registry import Registry


def test_an_implementation_is_imported_on_first_access(tmp_path, monkeypatch):
    (tmp_path / "lazy_example.py").write_text("VALUE = 7")
    monkeypatch.syspath_prepend(tmp_path)
    registry = Registry("examples", {"seven": "lazy_example:VALUE"})
    assert list(registry) == ["seven"] and "seven" in registry
    assert "lazy_example" not in sys.modules
    assert registry["seven"] == 7


def test_a_registered_implementation_follows_the_built_ins_and_cannot_replace_one():
    registry = Registry("examples", {"loads": "json:loads"})
    registry.register("dumps", json.dumps)
    assert list(registry.items()) == [("loads", json.loads), ("dumps", json.dumps)]
    with pytest.raises(InputError, match="'loads' is already registered"):
        registry.register("loads", print)
    registry.unregister("dumps")
    assert registry.get("dumps") is None
