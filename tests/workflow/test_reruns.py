"""What reruns after each kind of change: its users, what follows them, and nothing else."""

import os
import shutil

import pytest

import steadyhand as sh

METHODS = ("bc", "doubil", "residuil")


def costly(jobs):
    """The jobs that simulate or train, as opposed to those that tabulate and draw."""
    rules = ("train_expert", "demonstrate", "hold_out", "train", "evaluate")
    return {job for job in jobs if job.split("/")[0] in rules}


def fits(*methods, size=20):
    rules = ("train", "evaluate")
    return {f"{rule}/tiny/ma2/{method}/{size}" for rule in rules for method in methods}


def test_a_second_run_does_nothing_after_a_move_and_a_touch(finished):
    for file in finished.library.rglob("*"):
        file.touch()
    assert "Nothing to be done" in finished.run()


@pytest.mark.parametrize(
    ("module", "methods"),
    [
        ("methods/residuil.py", ["residuil"]),
        ("methods/bc.py", ["bc", "doubil"]),  # DoubIL's first stage is bc.
        ("training/loop.py", METHODS),
    ],
)
def test_an_edit_retrains_the_methods_that_import_it(finished, module, methods):
    finished.edit(module)
    jobs = finished.planned()
    assert costly(jobs) == fits(*methods)
    assert {"tabulate", "plot_scores/tiny", "write_report"} <= jobs
    tabulated = {job for job in jobs if job.startswith("tabulate_method/")}
    assert tabulated == {f"tabulate_method/{method}" for method in methods}


def test_editing_a_figure_redraws_it_and_the_report(finished):
    finished.edit("study/figures/learning_curves.py")
    assert finished.planned() == {"plot_learning_curves/tiny", "write_report"}


def test_editing_a_metric_trains_nothing(finished):
    finished.edit("simulation/metrics.py")
    scored = {f"evaluate/tiny/ma2/{method}/20" for method in METHODS}
    assert costly(finished.planned()) == scored | {"evaluate/tiny/ma2/expert/0"}


def test_editing_the_task_starts_again_from_its_expert(finished):
    finished.edit("tasks/lqg.py")
    assert {"train_expert/lqg", *fits(*METHODS)} <= finished.planned()


def test_editing_what_no_job_uses_reruns_nothing(finished):
    for module in ("tasks/lunar_lander.py", "methods/two_stage.py", "readers/dispatch.py"):
        finished.edit(module)
    assert finished.planned() == set()


def test_an_edit_counts_without_snakemakes_records(finished):
    shutil.rmtree(finished.root / ".snakemake")
    finished.edit("methods/residuil.py")
    assert costly(finished.planned()) == fits("residuil")


def test_an_edit_counts_though_the_file_is_older_than_the_results(finished):
    finished.edit("methods/residuil.py")
    os.utime(finished.library / "methods/residuil.py", (0, 0))
    assert costly(finished.planned()) == fits("residuil")


def test_another_working_directory_can_move_and_still_sees_edits(fresh, tmp_path):
    fresh.run("experts", "--directory", tmp_path / "first")
    moved = tmp_path / "further" / "down"
    os.renames(tmp_path / "first", moved)
    assert fresh.planned("experts", "--directory", moved) == set()
    fresh.edit("tasks/lqg.py")
    assert fresh.planned("experts", "--directory", moved) == {"train_expert/lqg"}


def test_an_option_reruns_only_its_method(finished):
    config = finished.config()
    config["studies"]["tiny"]["methods"]["doubil"]["steps"] = 21
    finished.configure(config)
    assert costly(finished.planned()) == fits("doubil")


def test_a_lag_reruns_only_the_methods_that_take_a_horizon(finished):
    config = finished.config()
    config["studies"]["tiny"]["noises"]["ma2"]["lag"] = 3
    finished.configure(config)
    assert costly(finished.planned()) == fits("doubil", "residuil")


def test_the_draft_flag_only_redraws(finished):
    finished.configure(finished.config() | {"draft": False})
    rules = {job.split("/")[0] for job in finished.planned()}
    assert rules == {"plot_scores", "plot_gain_error", "plot_learning_curves", "write_report"}


def test_the_order_of_keys_and_seeds_reruns_nothing(finished):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return value[::-1] if isinstance(value, list) else value

    finished.configure(backwards(finished.config()))
    assert finished.planned() == set()


def test_a_new_size_and_a_new_method_keep_finished_work(finished):
    config = finished.config()
    config["studies"]["tiny"]["sizes"] = [20, 30]
    config["studies"]["tiny"]["methods"]["two_stage"] = None
    finished.configure(config)
    new = fits("two_stage") | fits(*METHODS, "two_stage", size=30) | {"demonstrate/tiny/ma2/30"}
    assert costly(finished.planned()) == new


def test_a_new_seed_leaves_the_others_numbers(finished):
    before = finished.rows("studies/tiny/scores.csv")
    config = finished.config()
    config["studies"]["tiny"]["seeds"] = [0, 1, 2]
    finished.configure(config)
    finished.run("study_tiny")
    after = finished.rows("studies/tiny/scores.csv")
    assert [row for row in after if row["seed"] != "2"] == before
    errors = [
        row["value"] for row in after if (row["method"], row["metric"]) == ("bc", "mse_noisy")
    ]
    assert len(set(errors)) == 3


def test_one_method_by_name(fresh):
    prepared = {"train_expert/lqg", "demonstrate/tiny/ma2/20", "hold_out/tiny/ma2"}
    expected = prepared | fits("residuil") | {"tabulate_method/residuil"}
    assert fresh.planned("method_residuil") == expected


def test_one_rule_by_name(finished):
    jobs = finished.planned("--forcerun", "hold_out", "--until", "hold_out")
    assert jobs == {"hold_out/tiny/ma2"}


def test_a_users_expert_is_used_and_a_new_one_reruns_the_study(finished):
    sh.Policy.linear([[-0.5, -1.0]]).save(finished.root / "mine.safetensors")
    finished.configure(finished.config() | {"experts": {"lqg": {"file": "mine.safetensors"}}})
    assert costly(finished.planned()) >= {"train_expert/lqg", *fits(*METHODS)}
    finished.run("experts")
    expert = sh.load_policy(finished.results / "experts" / "lqg.safetensors")
    assert expert([2.0, 1.0]) == -2.0
    assert not finished.planned("experts")
    sh.Policy.linear([[-0.4, -1.0]]).save(finished.root / "mine.safetensors")
    assert finished.planned("experts") == {"train_expert/lqg"}
