rule train_expert:
    input:
        own=lambda wildcards: config["experts"][wildcards.task].get("file", []),
        code=code("train_expert", task=task_name).files,
    output:
        expert=EXPERT,
    log:
        f"{RESULTS}/logs/train_expert/{{task}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/train_expert/{{task}}.tsv"
    priority: 100_000  # Everything waits for it.
    conda:
        environment("expert", task_name)
    resources:
        **measured("train_expert"),
    params:
        code=code("train_expert", task=task_name).digest,
        seed=config["seed"],
        options=lambda wildcards: config["experts"][wildcards.task],
    script:
        "../scripts/train_expert.py"
