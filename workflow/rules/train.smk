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
        environment("train", simulated_task)
    resources:
        **measured("train"),
    params:
        code=code("train", method=method_name, task=simulated_task).digest,
        method=method_name,
        options=options_of,
        seeds=seeds_of,
        simulated_task=simulated_task,
        noise_hint=noise_hint,
    script:
        "../scripts/train.py"


rule choose:
    input:
        points=lambda wildcards: expand(POLICIES, **{**wildcards, "method": points_of(wildcards)}),
        code=code("choose", task=task_name).files,
    output:
        policies=directory(WINNERS),
        choices=RUN_CHOICES,
    log:
        f"{RESULTS}/logs/choose/{{study}}/{{noise}}/{{method}}/{{size}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/choose/{{study}}/{{noise}}/{{method}}/{{size}}.tsv"
    conda:
        environment("simulate", task_name)
    resources:
        **requested(cost_of_choosing),
    params:
        code=code("choose", task=task_name).digest,
        task=task_name,
        world=lambda wildcards: world_of(noise_of(wildcards)),
        seeds=seeds_of,
        points=points_of,
        episodes=lambda wildcards: STUDIES[wildcards.study]["rollouts"],
    script:
        "../scripts/choose.py"
