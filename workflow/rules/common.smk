# The checked config, where results go, and the functions that rules share.

import os

from steadyhand.errors import InputError
from steadyhand.pipeline.datasets import fingerprint, log_megabytes
from steadyhand.pipeline.config import resolve, task_of, world_of
from steadyhand.pipeline.job_code import JobCode
from steadyhand.pipeline.options import conda_env_of, takes
from steadyhand.study.report.figures import describe_figures
from steadyhand.pipeline.resources import Cost, CostTable, fitting, reading
from steadyhand.study.figures.looks import assign_looks

SCHEMA = WORKFLOW / "schemas" / "config.schema.yaml"
try:
    config.update(resolve(config, SCHEMA, workflow.configfiles))
except InputError as error:
    sys.exit(f"Config error: {error}")

STUDIES = config["studies"]
DATASETS = config["logs"]
COSTS = CostTable(WORKFLOW / "rules" / "resources.csv")

RESULTS = config["results"]
REPORT = f"{RESULTS}/report.html"
EXPERT = f"{RESULTS}/experts/{{task}}.safetensors"
# These four are folders, with files for each seed.
DEMONSTRATIONS = f"{RESULTS}/demonstrations/{{study}}/{{noise}}/{{size}}"
TEST_STATES = f"{RESULTS}/test_states/{{study}}/{{noise}}"
POLICIES = f"{RESULTS}/policies/{{study}}/{{noise}}/{{method}}/{{size}}"
WINNERS = f"{RESULTS}/winners/{{study}}/{{noise}}/{{method}}/{{size}}"
RUN_CHOICES = f"{RESULTS}/choices/{{study}}/{{noise}}/{{method}}/{{size}}.csv"
RUN_SCORES = f"{RESULTS}/scores/{{study}}/{{noise}}/{{method}}/{{size}}.csv"
RUN_CURVES = f"{RESULTS}/learning_curves/{{study}}/{{noise}}/{{method}}/{{size}}.csv"
STUDY_SCORES = f"{RESULTS}/tables/studies/{{study}}/scores.csv"
STUDY_CURVES = f"{RESULTS}/tables/studies/{{study}}/learning_curves.csv"
STUDY_PAIRS = f"{RESULTS}/tables/{{study}}_paired.csv"
STUDY_LATEX = f"{RESULTS}/tables/{{study}}.tex"
CHOICES = f"{RESULTS}/tables/choices.csv"
METHOD_SCORES = f"{RESULTS}/tables/methods/{{method}}.csv"
SCORES = f"{RESULTS}/tables/scores.csv"
CURVES = f"{RESULTS}/tables/learning_curves.csv"
DATASET = f"{RESULTS}/datasets/{{dataset}}"

# Every training job, and every choice of a sweep's winner, which is then scored like a method.
RUNS, SWEEPS = (
    [
        {"study": study, "noise": noise, "method": method, "size": size}
        for study in STUDIES
        for noise, settings in STUDIES[study]["noises"].items()
        for method in settings[kind]
        for size in settings["sizes"]
    ]
    for kind in ("methods", "sweeps")
)
METHODS = sorted({each["method"] for each in RUNS + SWEEPS})
LOOKS = assign_looks(METHODS, config["looks"])
# The expert is scored like a method that has had no demonstrations.
EXPERT_RUNS = [
    {"study": study, "noise": noise, "method": "expert", "size": 0}
    for study in STUDIES
    for noise in STUDIES[study]["noises"]
]


wildcard_constraints:
    study=r"[\w.-]+",
    noise=r"[\w.-]+",
    dataset=r"[\w.-]+",
    method=r"[\w.=+-]+",
    task=r"[\w-]+",
    size=r"\d+",


def code(script, **loaded):
    """`loaded` holds the method or task that the script loads by name."""
    return JobCode(WORKFLOW / "scripts" / f"{script}.py", **loaded)


def environment(usual, task_of_job):
    """The conda file that the job's task names, if it loads a task that names one."""
    envs = WORKFLOW.parent / "envs"
    return lambda wildcards: str(envs / f"{conda_env_of(task_of_job(wildcards)) or usual}.yaml")


def cost(name, wildcards):
    return COSTS.cost(name, task_name(wildcards), method_name(wildcards))


def requested(cost_of):
    """A job's resources, from a function of its wildcards and input that gives its `Cost`."""
    return {
        "mem_mb": lambda wildcards, input, attempt: cost_of(wildcards, input).mem_mb(attempt),
        "runtime": lambda wildcards, input, attempt: cost_of(wildcards, input).runtime(attempt),
    }


def measured(name):
    return requested(lambda wildcards, input: cost(name, wildcards))


def cost_of_choosing(wildcards, input):
    each = cost("evaluate", wildcards)
    return Cost(each.seconds * len(input.points), each.peak_mb)


def cost_of_fitting(wildcards, input):
    """Snakemake asks again once the logs have been read, before it submits the job."""
    return fitting(os.path.getsize(input.demonstrations) / 1e6)


def cost_of_comparing(wildcards, input):
    one = cost_of_fitting(wildcards, input)
    return Cost(one.seconds * len(compared_methods(wildcards)), one.peak_mb)


def compared_methods(wildcards):
    return tuple(each["method"] for each in dataset_of(wildcards)["candidates"].values())


def paths(pattern, runs, **wanted):
    """`pattern` filled in for each of the runs that has the wanted values."""
    # Sorted, so that the order of a config's keys decides nothing.
    chosen = [each for each in runs if wanted.items() <= each.items()]
    chosen.sort(key=lambda each: list(each.values()))
    return [pattern.format(**each) for each in chosen]


def task_name(wildcards):
    return task_of(wildcards, config)


def method_name(wildcards):
    """The file in methods/ that a job is about, under whatever name the config gives it."""
    name = wildcards.get("method", "")
    if wildcards.get("dataset"):
        return dataset_of(wildcards)["variants"].get(name, name)
    return noise_of(wildcards)["variants"].get(name, name) if wildcards.get("noise") else name


def points_of(wildcards):
    return noise_of(wildcards)["sweeps"][wildcards.method]


def baseline_of(wildcards):
    return STUDIES[wildcards.study].get("baseline")


def looks_of(study, *more):
    """Only of the methods that a figure shows, so that no other study's methods redraw it."""
    shown = {"expert", *more, *(each["method"] for each in RUNS + SWEEPS if each["study"] == study)}
    return {name: list(look) for name, look in LOOKS.items() if name in shown}


def study_looks(wildcards):
    return looks_of(wildcards.study)


def expert_of(wildcards):
    return EXPERT.format(task=task_name(wildcards))


def noise_of(wildcards):
    return STUDIES[wildcards.study]["noises"][wildcards.noise]


def seeds_of(wildcards):
    return {"root": config["seed"], "study": STUDIES[wildcards.study]["seeds"]}


def options_of(wildcards):
    return noise_of(wildcards)["methods"][wildcards.method]


def simulated_task(wildcards):
    """The task whose simulator this job's method takes, if it takes one."""
    return task_name(wildcards) if takes(method_name(wildcards), "simulator") else None


def noise_hint(wildcards):
    """What gives a method its `horizon`. One that takes none learns nothing about the noise."""
    if "horizon" in options_of(wildcards) or not takes(method_name(wildcards), "horizon"):
        return None
    return {"lag": noise_of(wildcards).get("lag"), "process": noise_of(wildcards)["process"]}


def scored_policies(wildcards):
    if wildcards.method == "expert":
        return expert_of(wildcards)
    is_sweep = wildcards.method in noise_of(wildcards)["sweeps"]
    return (WINNERS if is_sweep else POLICIES).format(**wildcards)


def study_files(name):
    return {"pairs": STUDY_PAIRS.format(study=name), "latex": STUDY_LATEX.format(study=name)}


def dataset_of(wildcards):
    return DATASETS[wildcards.dataset]


def dataset_files(name):
    folder = DATASET.format(dataset=name)
    policies = [f"{folder}/policies/{method}.safetensors" for method in DATASETS[name]["methods"]]
    return {
        "demonstrations": f"{folder}/demonstrations.safetensors",
        "json": f"{folder}/diagnosis.json",
        "html": f"{folder}/diagnosis.html",
        "policies": sorted(policies),
        "comparison": [f"{folder}/comparison.html"] if DATASETS[name]["candidates"] else [],
    }


def all_dataset_files(wildcards):
    return flatten([list(dataset_files(name).values()) for name in DATASETS])
