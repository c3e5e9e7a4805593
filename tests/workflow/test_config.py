"""A faulty config gets one line that names its key; a good one gives the jobs that it names."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from steadyhand.errors import InputError
from steadyhand.pipeline.config import resolve
from steadyhand.pipeline.options import takes

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "workflow/schemas/config.schema.yaml"
TINY = Path(__file__).with_name("tiny.yaml").read_text()


def resolved(text, *files):
    return resolve(yaml.safe_load(text), SCHEMA, files)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("studies:", "studys:", "studys: unknown key; did you mean studies?"),
        ("sizes:", "size:", "studies.tiny.size: unknown key; did you mean sizes?"),
        ("horizon: 2", "horizn: 2", "ma2.process.horizn: unknown key; did you mean horizon?"),
        ("task: lqg", "task: LQG", "studies.tiny.task.LQG: unknown task; did you mean lqg?"),
        ("residuil:", "residual:", "methods.residual: unknown method; did you mean residuil?"),
        ("bc: {model", "bc: {modle", "methods.bc.modle: unknown option; did you mean model?"),
        ("bc: {model: linear", "bc: {model: Linear", "methods.bc.model: 'Linear' is not one of"),
        ("bc: {", "bc: {learning_rate: 1e-3, ", "bc.learning_rate: expected a number, not '1e-3'"),
        ("bc: {", "bc: {learning_rate: 1e-3, ", "which YAML reads as text; write 1.0e-3"),
        ("horizon: 2", "horizon: 2, std: 7e-1", "process.std: expected a number, not '7e-1'"),
        ("steps: 20", "steps: 5e4", "which YAML reads as text; write 50000"),
        ("steps: 20", "steps: 0", "methods.bc.steps: 0 is less than the minimum of 1"),
        ("bc: {", "bc: {standardise: 1, ", "bc.standardise: expected true or false, not 1"),
        ("bc: {", "bc: {action_bounds: 1, ", "bc.action_bounds: expected [low, high]"),
        ("bc: {", "bc: {simulator: mine, ", "bc.simulator: a config cannot set this"),
        ("[20]", "[20.0]", "studies.tiny.sizes.0: expected a whole number, not 20.0"),
        ("[0, 1]", "5", "studies.tiny.seeds: expected a list, not 5"),
        ("[0, 1]", "[1, 1]", "studies.tiny.seeds: [1, 1] has non-unique elements"),
        ("    task: lqg\n", "", "studies.tiny: lacks task; to change a default study"),
        ("  tiny:", "  ../tiny:", "studies.../tiny: expected a name"),
        ("  tiny:", "  2024:", "studies.2024: expected a name"),
        ("horizon: 2", "horizon: 2, ma: [1]", "ma2.process: expected horizon or ma but not both"),
        ("horizon: 2", "ar: [0.9]", "noises.ma2: AR noise never forgets, so doubil needs a lag"),
        ("horizon: 2}", "}\n        operator: {delay: 1}", "log remembers, so doubil needs a lag"),
        (
            "horizon: 2}",
            "}\n        operator: {dealy: 1}",
            "dealy: unknown key; did you mean delay?",
        ),
        ("bc: {", "near: {method: bcc, ", "near.method.bcc: unknown method; did you mean bc?"),
        ("bc: {", "near: {method: bc, hiden: 1, ", "methods.near.hiden: unknown option"),
        ("bc: {", "bc: {method: residuil, ", "bc: a variant of residuil needs a name of its own"),
        ("bc: {", "bc: {grid: {steps: [1]}, ", "bc.grid.steps: is also set outside the grid"),
        ("bc: {", "bc: {grid: {horizon: [1]}, ", "bc.grid.horizon: bc has no such option"),
        ("bc: {", "bc: {grid: {hidden: [1, a]}, ", "bc.hidden: expected a whole number, not 'a'"),
        ("bc: {", "bc: {grid: {hidden: [../a]}, ", "grid.hidden.0: expected a number, true"),
        ("task: lqg", "task: lqg\n    baseline: bcc", "unknown method under the noise ma2"),
        ("draft: true", "looks: {bc: {color: red}}", "looks.bc.color: expected a colour in quotes"),
        ("draft: true", "looks: {bcc: {label: B}}", "looks.bcc: unknown method; did you mean bc?"),
        ("draft: true", "looks: {bc: {label: B}, doubil: {label: B}}", "bc has it already"),
        ("draft: true", "results: 2024_01_05", "results: expected a folder's path"),
        ("draft: true", "experts: {lqg: {steps: 1}}", "experts.lqg.steps: unknown option"),
        ("draft: true", "logs: {mine: {path: absent.csv}}", "logs.mine.path: there is no 'absent"),
        ("draft: true", "logs: {mine: {path: .}}", "logs.mine.path: holds the results folder"),
        (
            "draft: true",
            "logs: {a: {path: a, states: [on]}}",
            "a.states.0: expected text, not True",
        ),
        ("draft: true", "logs: {a: {path: a, methods: {doubil: {}}}}", "doubil: needs a simulator"),
    ],
)
def test_a_fault_is_named(old, new, message):
    assert old in TINY
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        resolved(TINY.replace(old, new))
    assert "\n" not in str(raised.value)


def test_only_a_method_that_can_find_its_lag_is_asked_to():
    text = TINY.replace("residuil: {", "residuil: {horizon: auto, ")
    noises = resolved(f"{text}      two_stage: {{horizon: auto}}\n")["studies"]["tiny"]["noises"]
    assert noises["ma2"]["methods"]["two_stage"] == {"horizon": "auto"}
    assert noises["ma2"]["methods"]["residuil"]["horizon"] == "auto"
    with pytest.raises(InputError, match=r"bc\.horizon: expected a whole number"):
        resolved(TINY.replace("bc: {", "bc: {horizon: auto, "))


def test_a_config_with_nothing_to_run_says_how_to_merge():
    with pytest.raises(InputError, match=r"--configfile config/config\.yaml yours\.yaml"):
        resolved("seed: 1")


def test_a_repeated_key_is_refused(tmp_path):
    file = tmp_path / "twice.yaml"
    file.write_text(f"{TINY}      bc: {{}}\n")
    with pytest.raises(InputError, match=r"studies\.tiny\.methods\.bc: given again on line 17"):
        resolved(file.read_text(), file)


def test_logs_are_found_beside_the_config_unless_that_is_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    Path("mine/a.csv").touch()
    Path("mine/config.yaml").write_text(text := "logs: {a: {path: a.csv, methods: {bc: }}}")
    assert resolved(text, "mine/config.yaml")["logs"]["a"]["path"] == "mine/a.csv"
    Path("a.csv").touch()
    with pytest.raises(InputError, match="write the full path"):
        resolved(text, "mine/config.yaml")


def test_snakemake_stops_at_a_fault_with_one_line_and_no_job(fresh):
    (fresh.root / "tiny.yaml").write_text(TINY.replace("residuil:", "residual:"))
    status, output = fresh.attempt()
    assert status != 0
    assert "Config error: studies.tiny.methods.residual: unknown method" in output
    assert "Traceback" not in output
    assert not fresh.results.exists()


def test_the_default_config_is_the_papers_grid_and_fair_to_every_method():
    studies = resolved((ROOT / "config/config.yaml").read_text())["studies"]
    paper = studies["paper"]["noises"]["paper"]
    assert (paper["sizes"], len(studies["paper"]["seeds"])) == ([10, 20, 30, 40, 50], 5)
    assert paper["methods"]["bc"] == paper["methods"]["residuil"] == {}
    for noise in studies["operators"]["noises"].values():
        assert not any("action_bounds" in options for options in noise["methods"].values())
    for noise in studies["memory"]["noises"].values():
        assert all(options["action_bounds"] == [-1, 1] for options in noise["methods"].values())


def test_our_methods_get_no_hint_about_the_noise():
    assert takes("residuil", "horizon")
    for method in ("tuned_bc", "whitened_bc"):
        assert not takes(method, "horizon") and not takes(method, "simulator")


def test_the_quick_config_runs_every_rule_each_with_its_code_as_input(fresh):
    output = fresh.run("--dry-run", config="config/quick.yaml")
    jobs = re.findall(r"^ *(?:local)?rule (\w+):\n +input: (.*)$", output, re.MULTILINE)
    scripts = {file.stem for file in (fresh.root / "workflow/scripts").glob("*.py")}
    used = set()
    for rule, inputs in jobs:
        if rule != "default":
            script = rule if rule in scripts else "tabulate"
            assert f"workflow/scripts/{script}.py" in inputs
            used.add(script)
    assert used == scripts


def test_the_readme_explains_every_key():
    def keys(schema):
        for name, inner in schema.get("properties", {}).items():
            yield from (name, *keys(inner))

    schema = yaml.safe_load(SCHEMA.read_text())
    explained = re.findall(r"^\| `(?:\w+\.)?(\w+)`", (ROOT / "config/README.md").read_text(), re.M)
    assert {key for part in (schema, *schema["$defs"].values()) for key in keys(part)} <= set(
        explained
    )


def test_the_launcher_imports_no_numerical_package():
    imports = re.findall(
        r"^from steadyhand.* import .*$",
        "\n".join(file.read_text() for file in ROOT.glob("workflow/rules/*.smk"))
        + (ROOT / "workflow/Snakefile").read_text(),
        re.MULTILINE,
    )
    assert imports
    check = "import sys; assert not {'numpy', 'pandas', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", "\n".join([*imports, check])], check=True)
