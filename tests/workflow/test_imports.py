"""The dependencies read from source, against what Python really imports."""

import subprocess
import sys
from pathlib import Path

import pytest

from steadyhand.pipeline.imports import dependencies
from steadyhand.plugins import LIBRARY

LOADED = """
import sys
for name, module in list(sys.modules.items()):
    if name.startswith("steadyhand"):
        print(module.__file__)
"""


def derived(tmp_path, source):
    script = tmp_path / "script.py"
    script.write_text(source)
    return set(dependencies(script)) - {script}


@pytest.mark.parametrize(
    "source",
    [
        "import steadyhand",
        "import steadyhand.simulation.scores as scores",
        "from steadyhand import errors, seeds",
        "from steadyhand import Demonstrations",
        "import steadyhand as sh\nsh.Demonstrations",
        "def later():\n    from steadyhand.seeds import stream\nlater()",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import steadyhand.policy\n"
        "else:\n    import steadyhand.seeds",
    ],
)
def test_the_files_are_those_that_python_loads(tmp_path, source):
    loaded = subprocess.check_output([sys.executable, "-c", source + LOADED], text=True)
    assert derived(tmp_path, source) == {Path(line).resolve() for line in loaded.splitlines()}


def test_a_method_with_open_options_takes_any_from_the_config(fresh):
    (fresh.library / "methods/mine.py").write_text(
        "def fit(data, seeds, rate: float = 1, **rest): ..."
    )
    config = fresh.config()
    for options, accepted in (({"anything": 1}, True), ({"rate": "fast"}, False)):
        config["studies"]["tiny"]["methods"] = {"mine": options}
        fresh.configure(config)
        status, output = fresh.attempt("method_mine", "--dry-run")
        assert (status == 0) == accepted, output


def test_a_template_counts_as_part_of_its_module(tmp_path):
    files = derived(tmp_path, "import steadyhand.study.report.page")
    assert LIBRARY / "study/report/page.html" in files


def test_a_method_depends_on_what_it_imports_relatively_or_fits_by_name(fresh):
    (fresh.library / "methods/mine.py").write_text(
        "from ..fitting import fit_many\n"
        "from . import two_stage\n"
        "def fit(datasets, seeds):\n"
        "    return fit_many(datasets, 'residuil', seeds)\n"
    )
    config = fresh.config()
    config["studies"]["tiny"]["methods"] = {"mine": {}}
    fresh.configure(config)
    plan = fresh.run("method_mine", "--dry-run")
    assert "methods/two_stage.py" in plan and "methods/residuil.py" in plan
    assert "methods/doubil.py" not in plan


def test_reading_depends_on_every_format(tmp_path):
    formats = set((LIBRARY / "readers" / "formats").glob("*.py"))
    assert formats <= derived(tmp_path, "from steadyhand.readers.dispatch import read")
