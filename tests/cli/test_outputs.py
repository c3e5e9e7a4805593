"""No output harms an input, and a bad location is found before the work."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from steadyhand import InputError, load_policy, read
from steadyhand.files.demonstrations import save_demonstrations


@pytest.fixture
def links(logs):
    Path("folder").mkdir()
    shutil.copy("logs.csv", "folder/a.csv")
    Path("folder/b.csv").symlink_to("../logs.csv")
    Path("soft.html").symlink_to("logs.csv")
    Path("alias").symlink_to("folder")
    os.link("logs.csv", "hard.csv")
    os.mkfifo("pipe")
    shutil.copy("logs.csv", "other.csv")
    shutil.copy("logs.csv", "other")
    save_demonstrations(read("logs.csv"), "demos.safetensors")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "fit logs.csv -o ./logs.csv",
        "fit logs.csv -o folder/../logs.csv",
        "fit logs.csv -o hard.csv",
        "fit folder/b.csv -o logs.csv",
        "fit folder -o alias/a.csv",
        "fit folder -o logs.csv",
        "diagnose logs.csv --html soft.html",
        "diagnose folder --html soft.html",
        "predict true.safetensors logs.csv -o true.safetensors",
        "predict true.safetensors alias -o folder/new.csv",
        "export true.safetensors -o true.safetensors",
        "fit logs.csv -o absent/policy.safetensors",
        "fit logs.csv -o folder",
        "fit logs.csv -o pipe",
        "diagnose logs.csv --html other.csv",
        "diagnose logs.csv --html other",
        "fit logs.csv -o other.csv",
        "fit logs.csv -o new.onnx",
        "fit logs.csv -o demos.safetensors",
        "fit other.csv -o soft.html",
        "predict true.safetensors logs.csv -o other.csv",
        "predict true.safetensors logs.csv -o demos.safetensors",
        "export true.safetensors -o other",
    ],
)
def test_refused_before_anything_is_read(run, links, command):
    before = contents()
    status, out, err = run(command)
    assert (status, out) == (2, "")
    assert f"{Path(command.split()[-1])}: " in err
    assert contents() == before


@pytest.mark.parametrize("name", ["logs.csv", "other", "demos.safetensors"])
def test_python_loses_no_file_either(links, name):
    before = contents()
    with pytest.raises(InputError, match=name):
        load_policy("true.safetensors").save(name)
    assert contents() == before


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("out", pd.read_csv),
        ("out.csv.gz", pd.read_csv),
        ("out.tsv", pd.read_table),
        ("out.parquet", pd.read_parquet),
        ("out.arrow", pd.read_feather),
    ],
)
def test_predictions_take_the_format_of_their_name_and_keep_times(run, logs, name, load):
    times = 1_700_000_000_123_456_789 + 20_000_001 * logs.index
    logs.assign(timestamp=times).to_csv("new.csv")
    for _ in range(2):
        assert run(f"predict true.safetensors new.csv -o {name}").status == 0
    assert load(name).step.tolist() == times.tolist()
    assert load(name).action.tolist() == pytest.approx(logs.action.tolist())


def test_a_replaced_file_keeps_its_permissions_and_its_link(run, logs):
    Path("link").symlink_to("p")
    for _ in range(2):
        assert run("export true.safetensors -o link").status == 0
        mode = Path("p").stat().st_mode & 0o777
        Path("p").chmod(0o640)
    assert (mode, Path("link").is_symlink()) == (0o640, True)


def test_standard_output_is_written_to(logs):
    Path("all.txt").write_text("earlier\n")
    with Path("all.txt").open("a") as file:
        command = "-m steadyhand predict true.safetensors logs.csv -o -"
        subprocess.run([sys.executable, *command.split()], stdout=file, check=True)
    lines = Path("all.txt").read_text().splitlines()
    assert (lines[:2], len(lines)) == (["earlier", "episode,step,action"], 202)


def test_sigterm_leaves_no_partial_file(logs):
    script = """
import signal
from steadyhand.files.atomic import atomic_path
with atomic_path("logs.csv") as scratch:
    scratch.write_text("half")
    signal.raise_signal(signal.SIGTERM)
"""
    before = contents()
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM
    assert contents() == before


def test_a_policy_may_be_kept_beside_its_logs(run, links):
    for _ in range(2):
        assert run("fit folder -o folder/policy.safetensors --method two_stage").status == 0
    assert load_policy("folder/policy.safetensors").state_names == ("state_x", "state_v")
