"""Run times and resource requests, on jobs whose answers are known by hand."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

from steadyhand.pipeline.resources import UNMEASURED, CostTable
from steadyhand.pipeline.timing import Job, longest_path, totals
from steadyhand.study.report.page import draw_dag


def job(rule, seconds, needs=(), priority=0):
    return Job(rule, "", {}, list(needs), priority, seconds, peak_mb=100)


JOBS = [
    job("expert", 10),
    job("train", 3, [0]),
    job("train", 3, [0]),
    job("train", 6, [0], priority=6),
    job("report", 1, [0, 1, 2, 3]),
]


def test_totals_and_the_longest_path():
    train = totals(JOBS, lambda each: each.rule)["train"]
    assert (train.jobs, train.seconds, train.longest) == (3, 12, 6)
    assert [each.seconds for each in longest_path(JOBS)] == [10, 6, 1]


def test_the_schedule_follows_the_priorities(pytestconfig):
    seconds_on = runpy.run_path(pytestconfig.rootpath / "benchmarks/workflow_time.py")["seconds_on"]
    assert [seconds_on(cores, JOBS) for cores in (1, 2, 8)] == [23, 17, 17]
    longest_last = [*JOBS[:3], job("train", 6, [0]), JOBS[4]]
    assert seconds_on(2, longest_last) == 20


def test_the_dag_leaves_out_arrows_that_others_imply():
    drawing = draw_dag(JOBS).unescape()
    assert re.findall(r"<title>(\w+)->(\w+)</title>", drawing) == [
        ("expert", "train"),
        ("train", "report"),
    ]
    assert "× 3" in drawing


def test_requests_cover_the_measurement_and_double_on_a_retry(tmp_path):
    file = tmp_path / "resources.csv"
    file.write_text(
        "rule,task,method,seconds,peak_mb\n"
        "train,lander,bc,60,400\ntrain,lander,doubil,600,300\ntrain,lqg,bc,5,200\n"
    )
    table = CostTable(file)
    known, new = table.cost("train", "lander", "bc"), table.cost("train", "lqg", "doubil")
    assert (known.seconds, known.peak_mb, new.seconds, new.peak_mb) == (60, 400, 600, 300)
    assert table.cost("train", "ant", "bc") == table.cost("train", "lqg", "mine") == UNMEASURED
    assert [known.runtime(attempt) for attempt in (1, 2, 3)] == [5, 10, 20]
    assert [known.mem_mb(attempt) for attempt in (1, 2)] == [900, 1800]


def test_requests_for_logs_follow_the_bytes_that_are_read(fresh):
    def requests():
        plan = fresh.run("datasets", "--dry-run")
        return dict(re.findall(r"rule (\w+_logs):.*?mem_mb=([\w<>]+)", plan, re.DOTALL))

    def hollow(path, megabytes):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.truncate(megabytes * 10**6)

    fresh.configure({"logs": {"robot": {"path": "robot"}}})
    hollow(fresh.root / "robot/data/rows.parquet", 1)
    hollow(fresh.root / "robot/videos/wrist.mp4", 10_000)
    before = requests()
    assert int(before["read_logs"]) < 1000 and "TBD" in before["fit_logs"]
    # The million rows of docs/performance.md, whose fit peaks at 1.8 GB.
    hollow(fresh.results / "datasets/robot/demonstrations.safetensors", 416)
    assert 1800 < int(requests()["fit_logs"]) < 4 * 1800


def test_a_finished_run_refreshes_the_table_of_costs(finished):
    script = finished.root / "benchmarks" / "workflow_time.py"
    script.parent.mkdir()
    script.write_bytes((Path(__file__).parents[2] / "benchmarks" / script.name).read_bytes())
    command = [sys.executable, script, finished.results, "--update-resources"]
    assert "On 8 cores" in subprocess.check_output(command, text=True)

    benchmark = finished.results / "benchmarks/train/tiny/ma2/doubil/20.tsv"
    seconds = float(benchmark.read_text().splitlines()[1].split("\t")[0])
    table = CostTable(finished.root / "workflow/rules/resources.csv")
    assert seconds <= table.cost("train", "lqg", "doubil").seconds < seconds + 1
    assert table.cost("train", "lunar_lander", "doubil") != table.cost("train", "lqg", "doubil")
