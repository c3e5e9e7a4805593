rule plot_episode_norm:
    input:
        scores=STUDY_SCORES.format(study="paper"),
        code=code("plot_episode_norm").files,
    output:
        noisy_png=report(
            f"{FIGURE_FOLDER}/episode_norm_noisy.png",
            caption="../report/episode_norm_noisy.rst",
            category="The paper's figures",
        ),
        noisy_pdf=f"{FIGURE_FOLDER}/episode_norm_noisy.pdf",
        clean_png=report(
            f"{FIGURE_FOLDER}/episode_norm_clean.png",
            caption="../report/episode_norm_clean.rst",
            category="The paper's figures",
        ),
        clean_pdf=f"{FIGURE_FOLDER}/episode_norm_clean.pdf",
    log:
        f"{RESULTS}/logs/plot_episode_norm.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_episode_norm.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_episode_norm"),
    params:
        code=code("plot_episode_norm").digest,
        looks=lambda wildcards: looks_of("paper", "bc", "doubil", "residuil"),
        draft=config["draft"],
        noise=PAPER.get("noise"),
    script:
        "../scripts/plot_episode_norm.py"


rule plot_ill_posedness:
    input:
        kappas=ILL_POSEDNESS,
        checks=THEORY_CHECKS,
        code=code("plot_ill_posedness").files,
    output:
        png=report(
            f"{FIGURE_FOLDER}/ill_posedness.png",
            caption="../report/ill_posedness.rst",
            category="The paper's figures",
        ),
        pdf=f"{FIGURE_FOLDER}/ill_posedness.pdf",
    log:
        f"{RESULTS}/logs/plot_ill_posedness.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_ill_posedness.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_ill_posedness"),
    params:
        code=code("plot_ill_posedness").digest,
        draft=config["draft"],
    script:
        "../scripts/plot_ill_posedness.py"


rule record_flights:
    input:
        expert=EXPERT.format(task="lunar_lander"),
        bc=flown_policies("bc"),
        residuil=flown_policies("residuil"),
        code=code("record_flights").files,
    output:
        confounding=CONFOUNDING,
        flights=FLIGHTS,
    log:
        f"{RESULTS}/logs/record_flights.log",
    benchmark:
        f"{RESULTS}/benchmarks/record_flights.tsv"
    conda:
        "../../envs/simulate.yaml"
    resources:
        **measured("record_flights"),
    params:
        code=code("record_flights").digest,
        world=lambda wildcards: world_of(FLOWN),
        settings=flight_settings,
    script:
        "../scripts/record_flights.py"


rule plot_confounding:
    input:
        paths=CONFOUNDING,
        code=code("plot_confounding").files,
    output:
        png=report(
            f"{FIGURE_FOLDER}/confounding.png",
            caption="../report/confounding.rst",
            category="The paper's figures",
        ),
        pdf=f"{FIGURE_FOLDER}/confounding.pdf",
    log:
        f"{RESULTS}/logs/plot_confounding.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_confounding.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_confounding"),
    params:
        code=code("plot_confounding").digest,
        draft=config["draft"],
    script:
        "../scripts/plot_confounding.py"


rule animate_flights:
    input:
        flights=FLIGHTS,
        code=code("animate_flights").files,
    output:
        gif=report(
            f"{FIGURE_FOLDER}/flights.gif",
            caption="../report/flights.rst",
            category="The paper's figures",
        ),
    log:
        f"{RESULTS}/logs/animate_flights.log",
    benchmark:
        f"{RESULTS}/benchmarks/animate_flights.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("animate_flights"),
    params:
        code=code("animate_flights").digest,
        looks=lambda wildcards: looks_of(None, "bc", "residuil"),
        draft=config["draft"],
    script:
        "../scripts/animate_flights.py"


rule plot_scores:
    input:
        scores=STUDY_SCORES,
        code=code("plot_scores").files,
    output:
        mse_png=report(
            f"{FIGURE_FOLDER}/{{study}}_mse.png",
            caption="../report/mse.rst",
            category="Study {study}",
        ),
        mse_pdf=f"{FIGURE_FOLDER}/{{study}}_mse.pdf",
        return_png=report(
            f"{FIGURE_FOLDER}/{{study}}_return.png",
            caption="../report/return.rst",
            category="Study {study}",
        ),
        return_pdf=f"{FIGURE_FOLDER}/{{study}}_return.pdf",
    log:
        f"{RESULTS}/logs/plot_scores/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_scores/{{study}}.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_scores"),
    params:
        code=code("plot_scores").digest,
        looks=study_looks,
        draft=config["draft"],
        noises=lambda wildcards: noise_processes(wildcards.study),
    script:
        "../scripts/plot_scores.py"


rule plot_baseline:
    input:
        pairs=STUDY_PAIRS,
        code=code("plot_baseline").files,
    output:
        png=report(
            f"{FIGURE_FOLDER}/{{study}}_baseline.png",
            caption="../report/baseline.rst",
            category="Study {study}",
        ),
        pdf=f"{FIGURE_FOLDER}/{{study}}_baseline.pdf",
    log:
        f"{RESULTS}/logs/plot_baseline/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_baseline/{{study}}.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_baseline"),
    params:
        code=code("plot_baseline").digest,
        looks=study_looks,
        draft=config["draft"],
        baseline=baseline_of,
        noises=lambda wildcards: noise_processes(wildcards.study),
    script:
        "../scripts/plot_baseline.py"


rule plot_gain_error:
    input:
        errors=GAIN_ERRORS,
        code=code("plot_gain_error").files,
    output:
        png=report(
            f"{FIGURE_FOLDER}/{{study}}_gain_error.png",
            caption="../report/gain_error.rst",
            category="Study {study}",
        ),
        pdf=f"{FIGURE_FOLDER}/{{study}}_gain_error.pdf",
    log:
        f"{RESULTS}/logs/plot_gain_error/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_gain_error/{{study}}.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_gain_error"),
    params:
        code=code("plot_gain_error").digest,
        looks=study_looks,
        draft=config["draft"],
        noises=lambda wildcards: noise_processes(wildcards.study),
    script:
        "../scripts/plot_gain_error.py"


rule plot_learning_curves:
    input:
        curves=STUDY_CURVES,
        code=code("plot_learning_curves").files,
    output:
        png=report(
            f"{FIGURE_FOLDER}/{{study}}_learning_curves.png",
            caption="../report/learning_curves.rst",
            category="Study {study}",
        ),
        pdf=f"{FIGURE_FOLDER}/{{study}}_learning_curves.pdf",
    log:
        f"{RESULTS}/logs/plot_learning_curves/{{study}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_learning_curves/{{study}}.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_learning_curves"),
    params:
        code=code("plot_learning_curves").digest,
        looks=study_looks,
        draft=config["draft"],
    script:
        "../scripts/plot_learning_curves.py"


rule plot_theory:
    input:
        checks=THEORY_CHECKS,
        code=code("plot_theory").files,
    output:
        png=report(f"{FIGURE_FOLDER}/theory.png", caption="../report/theory.rst", category="Theory"),
        pdf=f"{FIGURE_FOLDER}/theory.pdf",
    log:
        f"{RESULTS}/logs/plot_theory.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot_theory.tsv"
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("plot_theory"),
    params:
        code=code("plot_theory").digest,
        draft=config["draft"],
    script:
        "../scripts/plot_theory.py"
