"""A `logs:` entry: only the user's data, whose names stay text all the way to the report."""

import json
from html.parser import HTMLParser

import numpy as np

import steadyhand as sh

FOLDER = "my {study} logs; $(touch ran) é"
STATES = ["<script>alert(1)</script>", "speed {m/s}"]
ACTION = '{{ 7 * 7 }} "force" in N'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_logs_get_a_diagnosis_a_policy_and_a_section(fresh):
    rows = (fresh.root / "config/example_logs.csv").read_text().splitlines()[1:]
    header = ",".join(["run", *STATES, '"' + ACTION.replace('"', '""') + '"'])
    file = fresh.root / FOLDER / "day 1.csv"
    file.parent.mkdir()
    file.write_text("\n".join([header, *rows]))
    columns = {"states": STATES, "actions": [ACTION], "episode": "run"}
    entry = {"path": FOLDER, "action_bounds": [-9, 9], "methods": {"two_stage": {"horizon": 5}}}
    fresh.configure({"logs": {"arm": entry | columns}})

    jobs = {"read_logs/arm", "diagnose_logs/arm", "fit_logs/arm/two_stage", "write_report"}
    jobs.add("compare_logs/arm")
    assert fresh.planned() == jobs
    fresh.run()

    demos = sh.read(file, **columns)
    policy = sh.load_policy(fresh.results / "datasets/arm/policies/two_stage.safetensors")
    direct = sh.fit(demos, "two_stage", horizon=5, action_bounds=(-9, 9))
    np.testing.assert_allclose(policy(demos.states), direct(demos.states), atol=1e-9)
    assert list(policy.state_names) == STATES

    table = json.loads((fresh.results / "datasets/arm/comparison.json").read_text())["table"]
    assert {row["name"] for row in table} == {"two_stage", "tuned_bc"}

    verdict = json.loads((fresh.results / "datasets/arm/diagnosis.json").read_text())["verdict"]
    page = Page((fresh.results / "report.html").read_text())
    assert all(text in page.text for text in (f"Verdict: {verdict}", FOLDER, ACTION, *STATES))
    assert "script" not in page.tags and page.tags.count("iframe") == 2
    assert not (fresh.root / "ran").exists()

    assert fresh.planned() == set()
    file.write_text("\n".join([header, *rows[:-1]]))  # Leaves the folder's own time as it was.
    assert fresh.planned() == jobs
    fresh.configure({"logs": {"arm": entry | columns | {"compare": False}}})
    assert fresh.planned() == jobs - {"compare_logs/arm"}


def test_repairs_can_be_turned_off_for_one_data_set(fresh):
    rows = (fresh.root / "config/example_logs.csv").read_text().splitlines()
    (fresh.root / "twice.csv").write_text("\n".join(rows[:500] + rows[499:]))
    entry = {"path": "twice.csv", "methods": {"two_stage": {}}}
    fresh.configure({"logs": {"mended": entry, "raw": entry | {"repair": False}}})
    files = [
        f"results/datasets/{name}/policies/two_stage.safetensors" for name in ("mended", "raw")
    ]
    fresh.run(*files)
    findings = [sh.load_policy(fresh.root / file).info["audit"][0] for file in files]
    assert [finding["repaired"] for finding in findings] == [True, False]


def test_a_bad_file_is_named_on_the_terminal(fresh):
    (fresh.root / "empty.csv").touch()
    fresh.configure({"logs": {"bad": {"path": "empty.csv", "methods": {"two_stage": {}}}}})
    status, output = fresh.attempt()
    assert status != 0
    assert "read_logs failed: empty.csv" in output
    assert "Traceback" not in (fresh.results / "logs/read_logs/bad.log").read_text()


def test_the_report_holds_every_figure_and_needs_no_other_file(reference):
    page = Page((reference.results / "report.html").read_text())
    assert all(link.startswith(("#", "data:")) for link in page.links)
    figures = list((reference.results / "figures").glob("*.png"))
    assert page.tags.count("img") == page.tags.count("figcaption") == len(figures) > 0
    assert "train × 3" in " ".join(page.text.split()) and "not the real results" in page.text

    scores = [row for row in reference.rows("scores.csv") if row["metric"] == "gain_error"]
    mean = np.mean([float(row["value"]) for row in scores if row["method"] == "bc"])
    assert f"{float(f'{mean:.3g}'):g}\n[" in page.text
