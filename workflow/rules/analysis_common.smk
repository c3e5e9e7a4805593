# Which tables and figures the config allows, and where they go.

ILL_POSEDNESS = f"{RESULTS}/tables/ill_posedness.csv"
THEORY_CHECKS = f"{RESULTS}/tables/theory.csv"
SUMMARY = f"{RESULTS}/tables/summary.csv"
CRAMER_RAO = f"{RESULTS}/tables/cramer_rao.csv"
GAIN_ERRORS = f"{RESULTS}/tables/gain_error.csv"
PAPER_CHECKS = f"{RESULTS}/tables/paper_checks.csv"
CONFOUNDING = f"{RESULTS}/tables/confounding.csv"
FLIGHTS = f"{RESULTS}/tables/flights.csv"
FIGURE_FOLDER = f"{RESULTS}/figures"

LQG_STUDIES = sorted(study for study in STUDIES if STUDIES[study]["task"] == "lqg")
# Each noise of each lander study, the paper's first.
LANDER_CASES = sorted(
    (
        {"study": study, "noise": noise, **settings}
        for study in STUDIES
        if STUDIES[study]["task"] == "lunar_lander"
        for noise, settings in STUDIES[study]["noises"].items()
    ),
    key=lambda case: [(case[part] != "paper", case[part]) for part in ("study", "noise")],
)
# These two are empty where the config has no such case.
PAPER = next((case for case in LANDER_CASES if case["study"] == "paper"), {})
FLOWN = next((case for case in LANDER_CASES if {"bc", "residuil"} <= set(case["methods"])), {})

# Those that the report shows whole.
SMALL_TABLES = [
    *([CHOICES] if SWEEPS else []),
    *([PAPER_CHECKS] if PAPER else []),
    *([GAIN_ERRORS, CRAMER_RAO] if LQG_STUDIES else []),
    *([ILL_POSEDNESS] if "theory" in config else []),
]

HAS_FLIGHTS = bool(FLOWN) and "flights" in config
# In the order of the report: the paper's figures come first.
FIGURE_NAMES = [
    *(["episode_norm_noisy", "episode_norm_clean"] if PAPER else []),
    *(["ill_posedness"] if "theory" in config else []),
    *(["confounding"] if HAS_FLIGHTS else []),
    *(
        f"{study}_{name}"
        for study in sorted(STUDIES, key=lambda study: (study != "paper", study != "memory", study))
        for name in ("baseline", "gain_error", "mse", "return", "learning_curves")
        if name != "baseline" or "baseline" in STUDIES[study]
        if name != "gain_error" or study in LQG_STUDIES
    ),
    *(["theory"] if "theory" in config else []),
]
FIGURES = [
    *([f"{FIGURE_FOLDER}/flights.gif"] if HAS_FLIGHTS else []),
    *expand(f"{FIGURE_FOLDER}/{{name}}.{{suffix}}", name=FIGURE_NAMES, suffix=["png", "pdf"]),
]


def noise_processes(study):
    return {name: world_of(noise) for name, noise in sorted(STUDIES[study]["noises"].items())}


def bound_cases(wildcards):
    return [
        (study, noise, process, size)
        for study in LQG_STUDIES
        for noise, process in noise_processes(study).items()
        for size in STUDIES[study]["noises"][noise]["sizes"]
    ]


def paper_demonstrations(wildcards):
    return [DEMONSTRATIONS.format(**PAPER, size=size) for size in PAPER["sizes"]]


def flown_policies(method):
    return lambda wildcards: POLICIES.format(**FLOWN, method=method, size=max(FLOWN["sizes"]))


def flight_settings(wildcards):
    first_seed = STUDIES[FLOWN["study"]]["seeds"][0]
    return {"seed": config["seed"], "trained_with": first_seed, **config["flights"]}
