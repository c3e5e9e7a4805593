rule experts:
    input:
        expand(EXPERT, task={study["task"] for study in STUDIES.values()}),


rule tables:
    input:
        [SCORES, SUMMARY, CURVES] if STUDIES else [],
        expand(METHOD_SCORES, method=METHODS),
        expand([STUDY_PAIRS, STUDY_LATEX], study=STUDIES),
        SMALL_TABLES,


rule figures:
    input:
        FIGURES,


rule datasets:
    input:
        all_dataset_files,


for each_study in STUDIES:

    rule:
        name:
            f"study_{each_study}"
        input:
            expand([STUDY_SCORES, STUDY_PAIRS, STUDY_LATEX], study=each_study),


for each_method in METHODS:

    rule:
        name:
            f"method_{each_method}"
        input:
            METHOD_SCORES.format(method=each_method),
