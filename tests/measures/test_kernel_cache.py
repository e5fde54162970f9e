"""Tests of a read-only installation. A file in a directory's path makes it unwritable even for root."""

import os
import subprocess
import sys

import pytest

from mtassay.measures import kernel_cache
from tests.support.files import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's cache directories and permissions")

KERNEL_SCRIPT = """
import os
import numba

environment, locator_classes = dict(os.environ), list(numba.core.caching.CacheImpl._locator_classes)
from mtassay.measures.jit import compile_kernel

@compile_kernel
def add_one(value):
    return value + 1

assert add_one(1) == 2
assert environment == dict(os.environ) and not numba.config.CACHE_DIR
assert locator_classes == numba.core.caching.CacheImpl._locator_classes
print(sum(add_one.stats.cache_hits.values()))
"""


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    """Make the home directory unwritable, and return the path of the per-user temporary directory."""
    (tmp_path / "home").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    for name in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / f"mtassay-kernels-{os.geteuid()}"


def count_cache_hits(directory):
    """Run a kernel in a subprocess, from a source file in `directory` whose `__pycache__` is unwritable."""
    (directory / "__pycache__").touch()
    (script := directory / "kernel.py").write_text(KERNEL_SCRIPT)
    return int(subprocess.check_output([sys.executable, script], env=os.environ | {"PYTHONPATH": str(ROOT)}))


def find_private_directory():
    return kernel_cache._find_private_directory.__wrapped__()


def test_a_read_only_installation_caches_kernels_in_a_private_directory(cache_directory, tmp_path):
    assert [count_cache_hits(tmp_path), count_cache_hits(tmp_path)] == [0, 1]
    assert cache_directory.stat().st_mode & 0o777 == 0o700 and any(cache_directory.rglob("*.nbc"))


def test_kernels_run_without_a_cache_if_other_users_can_write_to_it(cache_directory, tmp_path):
    cache_directory.mkdir()
    cache_directory.chmod(0o777)
    assert count_cache_hits(tmp_path) == 0
    assert not any(cache_directory.iterdir())


def test_the_users_cache_directory_is_preferred(cache_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert find_private_directory() == tmp_path / "mtassay"


def test_a_symbolic_link_is_rejected(cache_directory, tmp_path):
    (target := tmp_path / "target").mkdir(0o700)
    cache_directory.symlink_to(target)
    assert find_private_directory() is None


@pytest.mark.parametrize(("mode", "is_usable"), [(0o777, False), (0o770, False), (0o1777, True)])
def test_a_shared_parent_needs_the_sticky_bit(cache_directory, tmp_path, mode, is_usable):
    tmp_path.chmod(mode)
    assert find_private_directory() == (cache_directory if is_usable else None)


def test_another_users_directory_is_rejected(cache_directory, tmp_path, monkeypatch):
    other_user_id = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other_user_id)
    assert find_private_directory() is None
