rule write_report:
    input:
        scores=SCORES if STUDIES else [],
        summary=SUMMARY if STUDIES else [],
        tables=SMALL_TABLES,
        studies=expand([STUDY_PAIRS, STUDY_LATEX], study=sorted(STUDIES)),
        figures=FIGURES,
        datasets=all_dataset_files,
        timed=rules.tables.input,  # The page gives their run times.
        code=code("write_report").files,
    output:
        page=REPORT,
    log:
        f"{RESULTS}/logs/write_report.log",
    benchmark:
        f"{RESULTS}/benchmarks/write_report.tsv"
    localrule: True
    conda:
        "../../envs/figures.yaml"
    resources:
        **measured("write_report"),
    params:
        code=code("write_report").digest,
        studies=lambda _: {name: study_files(name) for name in sorted(STUDIES)},
        draft=config["draft"],
        opening=lambda _: (WORKFLOW / "report" / "workflow.rst").read_text("utf-8"),
        figures=lambda _: describe_figures(FIGURES, workflow.rules),
        datasets=lambda _: {name: dataset_files(name) for name in sorted(DATASETS)},
    script:
        "../scripts/write_report.py"
