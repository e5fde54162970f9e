import doctest
import inspect
import re

import mtassay
import mtassay.api
from tests.support.files import ROOT

MANUAL = ROOT / "docs" / "python.md"


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 15) == (0, True)


def test_the_stub_has_every_lazy_export():
    stub = (ROOT / "mtassay" / "__init__.pyi").read_text(encoding="utf-8")
    assert sorted(re.findall(r" as (\w+)", stub)) == dir(mtassay) == sorted(mtassay.api.__all__)


def test_every_public_name_has_a_docstring_and_is_in_the_manual():
    methods = inspect.getmembers(mtassay.Workspace, inspect.isfunction)
    members = {name: method for name, method in methods if not name.startswith("_")}
    members |= {name: getattr(mtassay, name) for name in mtassay.__all__}
    manual = MANUAL.read_text(encoding="utf-8")
    assert [name for name, member in members.items() if not member.__doc__] == []
    assert [name for name in members if name not in manual and not name.endswith("_table")] == []
