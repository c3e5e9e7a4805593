# Named here because `use rule` does not pass the mark on.
localrules:
    tabulate_study,
    tabulate_method,
    tabulate_choices,
    tabulate,


rule tabulate_study:
    input:
        scores=lambda wildcards: paths(
            RUN_SCORES, RUNS + SWEEPS + EXPERT_RUNS, study=wildcards.study
        ),
        curves=lambda wildcards: paths(RUN_CURVES, RUNS, study=wildcards.study),
        code=code("tabulate").files,
    output:
        scores=STUDY_SCORES,
        curves=STUDY_CURVES,
    log:
        f"{RESULTS}/logs/tabulate_study/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/tabulate_study/{{study}}.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("tabulate_study"),
    params:
        code=code("tabulate").digest,
    script:
        "../scripts/tabulate.py"


use rule tabulate_study as tabulate_method with:
    input:
        scores=lambda wildcards: paths(RUN_SCORES, RUNS + SWEEPS, method=wildcards.method),
        code=code("tabulate").files,
    output:
        scores=METHOD_SCORES,
    log:
        f"{RESULTS}/logs/tabulate_method/{{method}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/tabulate_method/{{method}}.tsv"


use rule tabulate_study as tabulate with:
    input:
        scores=expand(STUDY_SCORES, study=sorted(STUDIES)),
        curves=expand(STUDY_CURVES, study=sorted(STUDIES)),
        code=code("tabulate").files,
    output:
        scores=SCORES,
        curves=CURVES,
    log:
        f"{RESULTS}/logs/tabulate.log",
    benchmark:
        f"{RESULTS}/benchmarks/tabulate.tsv"


use rule tabulate_study as tabulate_choices with:
    input:
        choices=paths(RUN_CHOICES, SWEEPS),
        code=code("tabulate").files,
    output:
        choices=CHOICES,
    log:
        f"{RESULTS}/logs/tabulate_choices.log",
    benchmark:
        f"{RESULTS}/benchmarks/tabulate_choices.tsv"


rule compare_methods:
    input:
        scores=STUDY_SCORES,
        code=code("compare_methods").files,
    output:
        pairs=STUDY_PAIRS,
        latex=STUDY_LATEX,
    log:
        f"{RESULTS}/logs/compare_methods/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/compare_methods/{{study}}.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("compare_methods"),
    params:
        code=code("compare_methods").digest,
        baseline=baseline_of,
        labels=lambda wildcards: {name: look[0] for name, look in study_looks(wildcards).items()},
    script:
        "../scripts/compare_methods.py"
