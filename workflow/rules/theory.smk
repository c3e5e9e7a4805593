include: "analysis_common.smk"


rule compute_ill_posedness:
    input:
        code=code("compute_ill_posedness").files,
    output:
        table=ILL_POSEDNESS,
    log:
        f"{RESULTS}/logs/compute_ill_posedness.log",
    benchmark:
        f"{RESULTS}/benchmarks/compute_ill_posedness.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("compute_ill_posedness"),
    params:
        code=code("compute_ill_posedness").digest,
        max_horizon=lambda wildcards: config["theory"]["max_horizon"],
    script:
        "../scripts/compute_ill_posedness.py"


rule check_theory:
    input:
        code=code("check_theory").files,
    output:
        table=THEORY_CHECKS,
    log:
        f"{RESULTS}/logs/check_theory.log",
    benchmark:
        f"{RESULTS}/benchmarks/check_theory.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("check_theory"),
    params:
        code=code("check_theory").digest,
        settings=lambda wildcards: {"seed": config["seed"], **config["theory"]},
    script:
        "../scripts/check_theory.py"


rule summarise_scores:
    input:
        scores=SCORES,
        code=code("summarise_scores").files,
    output:
        table=SUMMARY,
    log:
        f"{RESULTS}/logs/summarise_scores.log",
    benchmark:
        f"{RESULTS}/benchmarks/summarise_scores.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("summarise_scores"),
    params:
        code=code("summarise_scores").digest,
    script:
        "../scripts/summarise_scores.py"


rule compare_to_bound:
    input:
        scores=expand(STUDY_SCORES, study=LQG_STUDIES),
        code=code("compare_to_bound").files,
    output:
        bounds=CRAMER_RAO,
        errors=GAIN_ERRORS,
    log:
        f"{RESULTS}/logs/compare_to_bound.log",
    benchmark:
        f"{RESULTS}/benchmarks/compare_to_bound.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("compare_to_bound"),
    params:
        code=code("compare_to_bound").digest,
        cases=bound_cases,
    script:
        "../scripts/compare_to_bound.py"


rule check_paper:
    input:
        expert=EXPERT.format(task="lunar_lander"),
        demonstrations=paper_demonstrations,
        test_states=lambda wildcards: TEST_STATES.format(**PAPER),
        code=code("check_paper").files,
    output:
        table=PAPER_CHECKS,
    log:
        f"{RESULTS}/logs/check_paper.log",
    benchmark:
        f"{RESULTS}/benchmarks/check_paper.tsv"
    conda:
        "../../envs/simulate.yaml"
    resources:
        **measured("check_paper"),
    params:
        code=code("check_paper").digest,
        settings=lambda wildcards: {"sizes": PAPER["sizes"], "seeds": STUDIES["paper"]["seeds"]},
    script:
        "../scripts/check_paper.py"
