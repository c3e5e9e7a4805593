import subprocess
import sys

import numpy as np
import pytest

import steadyhand as sh
from steadyhand import methods

STATES = np.random.default_rng(0).normal(size=(60, 2)).cumsum(0)
DEMOS = sh.Demonstrations(STATES, np.tanh(STATES), [30, 30])


@pytest.fixture
def method(tmp_path, monkeypatch):
    """Writes a method with these options, whose policy reports what it received."""

    def write(options):
        (tmp_path / "mine.py").write_text(
            "from steadyhand import Policy\n"
            f"def fit(datasets, seeds, {options}):\n"
            "    return [Policy.linear([[9, 0], [0, 9]], info={'got': locals()})]"
        )
        return "mine"

    monkeypatch.setattr(methods, "__path__", [*methods.__path__, str(tmp_path)])
    yield write
    sys.modules.pop("steadyhand.methods.mine", None)


def test_open_options_reach_the_method(method):
    got = sh.fit(DEMOS, method("steps=1, **options"), steps=5, horizon=2, rate=0.1).info["got"]
    assert (got["steps"], got["options"]) == (5, {"horizon": 2, "rate": 0.1})


def test_an_option_may_have_a_type_that_only_the_checker_imports(method):
    name = method("rate: NeverImported = 1, horizon: int = 1")
    assert sh.fit(DEMOS, name, rate=2, horizon=3).info["got"]["rate"] == 2


def test_a_method_that_takes_no_bounds_is_clipped_to_them(method):
    policy = sh.fit(DEMOS, method(""), action_bounds=(-1, [1, 2]))
    assert policy([[5, 5], [-5, -5]]).tolist() == [[1, 2], [-1, -1]]


def test_without_torch_the_error_names_the_extra(pytestconfig, tmp_path):
    code = "import sys; sys.modules['torch'] = None; import steadyhand.__main__"
    logs = pytestconfig.rootpath / "config/example_logs.csv"
    command = [sys.executable, "-c", code, "fit", logs, "--method", "bc", "-o", "a.safetensors"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr.endswith('bc needs torch: in a clone, pip install ".[torch]"\n')
