rule evaluate:
    input:
        policies=scored_policies,
        test_states=TEST_STATES,
        code=code("evaluate", task=task_name).files,
    output:
        scores=RUN_SCORES,
    log:
        f"{RESULTS}/logs/evaluate/{{study}}/{{noise}}/{{method}}/{{size}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/evaluate/{{study}}/{{noise}}/{{method}}/{{size}}.tsv"
    priority: lambda wildcards: cost("evaluate", wildcards).seconds
    conda:
        environment("simulate", task_name)
    resources:
        **measured("evaluate"),
    params:
        code=code("evaluate", task=task_name).digest,
        task=task_name,
        world=lambda wildcards: world_of(noise_of(wildcards)),
        seeds=seeds_of,
        rollouts=lambda wildcards: STUDIES[wildcards.study]["rollouts"],
    script:
        "../scripts/evaluate.py"
