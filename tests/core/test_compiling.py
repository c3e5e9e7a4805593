import errno
import importlib.util
import sys

import pytest
from numba.core import caching

from steadyhand import compiling

SOURCE = """
from steadyhand.compiling import compiled

@compiled
def double(x):
    return 2 * x
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports the kernel afresh, as a new process would."""
    (tmp_path / "kernel.py").write_text(SOURCE)

    def load():
        spec = importlib.util.spec_from_file_location("kernel", tmp_path / "kernel.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernel", module)
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return module.double

    return load


def test_code_is_reused_on_like_processors_and_shares_no_file_with_unlike_ones(load, monkeypatch):
    assert not load().stats.cache_hits
    here = load()
    assert here.stats.cache_hits
    monkeypatch.setattr(compiling, "PROCESSOR", ("x86_64", "another", "+sse2"))
    there = load()
    assert not there.stats.cache_hits
    assert there._cache._impl.filename_base != here._cache._impl.filename_base


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [
        (caching._CacheLocator, "ensure_cache_path", errno.EROFS),
        (caching.IndexDataCacheFile, "_open_for_write", errno.ENOSPC),
        (caching.IndexDataCacheFile, "_load_index", errno.EACCES),
    ],
    ids=["read-only", "full", "another user's"],
)
def test_a_cache_that_cannot_be_used_is_done_without(load, monkeypatch, owner, method, code):
    def refuse(*_):
        raise OSError(code, "refused")

    monkeypatch.setattr(owner, method, refuse)
    load()
    assert not load().stats.cache_hits


def test_a_kernel_expires_with_the_files_of_its_callees():
    from steadyhand.training.kernels import passes, sparse, tiles, vectors

    shared = {each.__file__ for each in (compiling, sparse, tiles, vectors, passes)}
    assert compiling._source_files(vars(passes)) == shared
