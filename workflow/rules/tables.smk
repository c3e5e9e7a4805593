rule tabulate_study:
    input:
        scores=lambda wildcards: paths(RUN_SCORES, RUNS + EXPERT_RUNS, study=wildcards.study),
        curves=lambda wildcards: paths(RUN_CURVES, RUNS, study=wildcards.study),
        code=code("tabulate").files,
    output:
        scores=STUDY_SCORES,
        curves=STUDY_CURVES,
    log:
        f"{RESULTS}/logs/tabulate_study/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/tabulate_study/{{study}}.tsv"
    localrule: True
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
        scores=lambda wildcards: paths(RUN_SCORES, RUNS, method=wildcards.method),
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
