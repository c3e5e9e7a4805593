# Paths and column names are users' text. Snakemake fills wildcards into a plain value, so they
# come from functions, and they never reach a shell.


rule read_logs:
    input:
        code=code("read_logs").files,
    output:
        demonstrations=f"{DATASET}/demonstrations.safetensors",
    log:
        f"{RESULTS}/logs/read_logs/{{dataset}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/read_logs/{{dataset}}.tsv"
    conda:
        "../../envs/logs.yaml"
    resources:
        **requested(lambda wildcards, input: reading(log_megabytes(dataset_of(wildcards)["path"]))),
    params:
        code=code("read_logs").digest,
        path=lambda wildcards: dataset_of(wildcards)["path"],
        files=lambda wildcards: fingerprint(dataset_of(wildcards)["path"]),
        columns=lambda wildcards: dataset_of(wildcards)["columns"],
    script:
        "../scripts/read_logs.py"


rule diagnose_logs:
    input:
        demonstrations=rules.read_logs.output.demonstrations,
        code=code("diagnose_logs").files,
    output:
        json=f"{DATASET}/diagnosis.json",
        html=f"{DATASET}/diagnosis.html",
    log:
        f"{RESULTS}/logs/diagnose_logs/{{dataset}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/diagnose_logs/{{dataset}}.tsv"
    conda:
        "../../envs/logs.yaml"
    resources:
        **requested(cost_of_fitting),
    params:
        code=code("diagnose_logs").digest,
        seed=config["seed"],
        repair=lambda wildcards: dataset_of(wildcards)["repair"],
    script:
        "../scripts/diagnose_logs.py"


rule fit_logs:
    input:
        demonstrations=rules.read_logs.output.demonstrations,
        code=code("fit_logs", method=method_name).files,
    output:
        policy=f"{DATASET}/policies/{{method}}.safetensors",
    log:
        f"{RESULTS}/logs/fit_logs/{{dataset}}/{{method}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit_logs/{{dataset}}/{{method}}.tsv"
    conda:
        "../../envs/logs.yaml"
    resources:
        **requested(cost_of_fitting),
    params:
        code=code("fit_logs", method=method_name).digest,
        seed=config["seed"],
        method=method_name,
        options=lambda wildcards: dataset_of(wildcards)["methods"][wildcards.method],
        repair=lambda wildcards: dataset_of(wildcards)["repair"],
    script:
        "../scripts/fit_logs.py"


rule compare_logs:
    input:
        demonstrations=rules.read_logs.output.demonstrations,
        code=code("compare_logs", method=compared_methods).files,
    output:
        json=f"{DATASET}/comparison.json",
        html=f"{DATASET}/comparison.html",
    log:
        f"{RESULTS}/logs/compare_logs/{{dataset}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/compare_logs/{{dataset}}.tsv"
    conda:
        "../../envs/logs.yaml"
    resources:
        **requested(cost_of_comparing),
    params:
        code=code("compare_logs", method=compared_methods).digest,
        seed=config["seed"],
        candidates=lambda wildcards: dataset_of(wildcards)["candidates"],
        repair=lambda wildcards: dataset_of(wildcards)["repair"],
    script:
        "../scripts/compare_logs.py"
