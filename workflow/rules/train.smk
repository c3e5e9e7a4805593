rule train:
    input:
        demonstrations=DEMONSTRATIONS,
        code=code("train", method=method_name, task=simulated_task).files,
    output:
        policies=directory(POLICIES),
        curves=RUN_CURVES,
    log:
        f"{RESULTS}/logs/train/{{study}}/{{noise}}/{{method}}/{{size}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/train/{{study}}/{{noise}}/{{method}}/{{size}}.tsv"
    priority: lambda wildcards: cost("train", wildcards).seconds  # Longest first leaves no tail.
    conda:
        "../../envs/train.yaml"
    resources:
        **measured("train"),
    params:
        code=code("train", method=method_name, task=simulated_task).digest,
        options=options_of,
        seeds=seeds_of,
        simulated_task=simulated_task,
        noise_hint=noise_hint,
    script:
        "../scripts/train.py"
