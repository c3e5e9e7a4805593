"""Variants and sweeps, on a method in closed form."""

import csv

from steadyhand.pipeline.variants import expand


def test_a_grid_has_a_point_for_each_combination():
    sweep = {"method": "bc", "steps": 5, "grid": {"standardise": [True], "hidden": [8, 16]}}
    variants, sweeps = expand({"wide": sweep, "two_stage": None}, [])
    points = ["wide-hidden=16-standardise=True", "wide-hidden=8-standardise=True"]
    assert sweeps == {"wide": points} and set(variants) == {*points, "two_stage"}
    assert variants[points[1]][:2] == ("bc", {"steps": 5, "hidden": 8, "standardise": True})


def test_a_sweep_is_won_on_validation_episodes_and_a_new_point_trains_alone(finished):
    config = finished.config()
    methods = config["studies"]["tiny"]["methods"]
    methods["lags"] = {"method": "two_stage", "grid": {"horizon": [1, 2]}}
    methods["twin"] = {"method": "bc", **methods["bc"]}
    finished.configure(config)
    finished.run("study_tiny")

    scores = {}
    for row in finished.rows("studies/tiny/scores.csv"):
        scores.setdefault(row["method"], {})[row["seed"], row["metric"]] = float(row["value"])
    assert scores["twin"] == scores["bc"]
    # The noise remembers two steps, so only that lag is an instrument.
    assert scores["lags"] == scores["lags-horizon=2"] != scores["lags-horizon=1"]
    with (finished.results / "choices/tiny/ma2/lags/20.csv").open() as file:
        for row in csv.DictReader(file):
            assert (row["chosen"] == "True") == (row["point"] == "lags-horizon=2")
            assert (
                float(row["validation_return"]) != scores[row["point"]][row["seed"], "return_clean"]
            )

    methods["lags"]["grid"]["horizon"].insert(0, 3)
    finished.configure(config)
    fits = {job for job in finished.planned() if job.startswith(("train", "demonstrate", "choose"))}
    assert fits == {"train/tiny/ma2/lags-horizon=3/20", "choose/tiny/ma2/lags/20"}


def test_the_report_of_a_users_study_names_only_what_ran(reference):
    page = (reference.results / "report.html").read_text()
    words = page[: page.index('id="provenance"')].lower()
    assert "doubil" in words
    assert not [word for word in ("reproduces", "swamy", "whitened", "tuned bc") if word in words]
