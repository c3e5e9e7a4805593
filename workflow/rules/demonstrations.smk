rule demonstrate:
    input:
        expert=expert_of,
        code=code("demonstrate", task=task_name).files,
    output:
        folder=directory(DEMONSTRATIONS),
    log:
        f"{RESULTS}/logs/demonstrate/{{study}}/{{noise}}/{{size}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/demonstrate/{{study}}/{{noise}}/{{size}}.tsv"
    priority: 10_000  # Short, and the long jobs wait for it.
    conda:
        environment("simulate", task_name)
    resources:
        **measured("demonstrate"),
    params:
        code=code("demonstrate", task=task_name).digest,
        task=task_name,
        world=lambda wildcards: world_of(noise_of(wildcards)),
        seeds=seeds_of,
    script:
        "../scripts/demonstrate.py"


rule hold_out:
    input:
        expert=expert_of,
        code=code("hold_out", task=task_name).files,
    output:
        folder=directory(TEST_STATES),
    log:
        f"{RESULTS}/logs/hold_out/{{study}}/{{noise}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/hold_out/{{study}}/{{noise}}.tsv"
    priority: lambda wildcards: cost("hold_out", wildcards).seconds
    conda:
        environment("simulate", task_name)
    resources:
        **measured("hold_out"),
    params:
        code=code("hold_out", task=task_name).digest,
        task=task_name,
        world=lambda wildcards: world_of(noise_of(wildcards)),
        seeds=seeds_of,
        episodes=lambda wildcards: STUDIES[wildcards.study]["test_episodes"],
    script:
        "../scripts/hold_out.py"
