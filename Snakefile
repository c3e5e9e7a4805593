include: "workflow/Snakefile"


# Snakemake takes its default target from the entry file alone.
rule default:
    default_target: True
    input:
        rules.all.input,
