# The checked config, where results go, and the functions that rules share.

from steadyhand.errors import InputError
from steadyhand.pipeline.datasets import fingerprint, megabytes
from steadyhand.pipeline.config import resolve, task_of, world_of
from steadyhand.pipeline.job_code import JobCode
from steadyhand.pipeline.options import takes
from steadyhand.study.report.figures import describe_figures
from steadyhand.pipeline.resources import CostTable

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
# These three are folders, with files for each seed.
DEMONSTRATIONS = f"{RESULTS}/demonstrations/{{study}}/{{noise}}/{{size}}"
TEST_STATES = f"{RESULTS}/test_states/{{study}}/{{noise}}"
POLICIES = f"{RESULTS}/policies/{{study}}/{{noise}}/{{method}}/{{size}}"
RUN_SCORES = f"{RESULTS}/scores/{{study}}/{{noise}}/{{method}}/{{size}}.csv"
RUN_CURVES = f"{RESULTS}/learning_curves/{{study}}/{{noise}}/{{method}}/{{size}}.csv"
STUDY_SCORES = f"{RESULTS}/tables/studies/{{study}}/scores.csv"
STUDY_CURVES = f"{RESULTS}/tables/studies/{{study}}/learning_curves.csv"
METHOD_SCORES = f"{RESULTS}/tables/methods/{{method}}.csv"
SCORES = f"{RESULTS}/tables/scores.csv"
CURVES = f"{RESULTS}/tables/learning_curves.csv"
DATASET = f"{RESULTS}/datasets/{{dataset}}"

# Every training job. The expert is scored like a method that has had no demonstrations.
RUNS = [
    {"study": study, "noise": noise, "method": method, "size": size}
    for study in STUDIES
    for noise, settings in STUDIES[study]["noises"].items()
    for method in settings["methods"]
    for size in settings["sizes"]
]
METHODS = sorted({each["method"] for each in RUNS})
EXPERT_RUNS = [
    {"study": study, "noise": noise, "method": "expert", "size": 0}
    for study in STUDIES
    for noise in STUDIES[study]["noises"]
]


wildcard_constraints:
    study=r"[\w.-]+",
    noise=r"[\w.-]+",
    dataset=r"[\w.-]+",
    method=r"[\w-]+",
    task=r"[\w-]+",
    size=r"\d+",


def code(script, **loaded):
    """`loaded` holds the method or task that the script loads by name."""
    return JobCode(WORKFLOW / "scripts" / f"{script}.py", **loaded)


def cost(name, wildcards):
    return COSTS.cost(name, task_name(wildcards), method_name(wildcards))


def measured(name, scale=lambda wildcards: 1):
    return {
        "mem_mb": lambda wildcards, attempt: cost(name, wildcards).mem_mb(
            attempt, scale(wildcards)
        ),
        "runtime": lambda wildcards, attempt: cost(name, wildcards).runtime(
            attempt, scale(wildcards)
        ),
    }


def paths(pattern, runs, **wanted):
    """`pattern` filled in for each of the runs that has the wanted values."""
    # Sorted, so that the order of a config's keys decides nothing.
    chosen = [each for each in runs if wanted.items() <= each.items()]
    chosen.sort(key=lambda each: list(each.values()))
    return [pattern.format(**each) for each in chosen]


def task_name(wildcards):
    return task_of(wildcards, config)


def method_name(wildcards):
    return wildcards.get("method", "")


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
    return task_name(wildcards) if takes(wildcards.method, "simulator") else None


def noise_hint(wildcards):
    """What gives a method its `horizon`. One that takes none learns nothing about the noise."""
    if "horizon" in options_of(wildcards) or not takes(wildcards.method, "horizon"):
        return None
    return {"lag": noise_of(wildcards).get("lag"), "process": noise_of(wildcards)["process"]}


def scored_policies(wildcards):
    if wildcards.method == "expert":
        return expert_of(wildcards)
    return POLICIES.format(**wildcards)


def dataset_of(wildcards):
    return DATASETS[wildcards.dataset]


def dataset_scale(wildcards):
    """A user's logs come in any size. Up to 20 MB, the measured cost and its margin cover them."""
    return max(1, megabytes(dataset_of(wildcards)["path"]) / 20)


def dataset_files(name):
    folder = DATASET.format(dataset=name)
    policies = [f"{folder}/policies/{method}.safetensors" for method in DATASETS[name]["methods"]]
    return {
        "demonstrations": f"{folder}/demonstrations.safetensors",
        "json": f"{folder}/diagnosis.json",
        "html": f"{folder}/diagnosis.html",
        "policies": sorted(policies),
    }


def all_dataset_files(wildcards):
    return flatten([list(dataset_files(name).values()) for name in DATASETS])
