import logging

from steadyhand.files.demonstrations import save_demonstrations
from steadyhand.pipeline.job import start
from steadyhand.readers.dispatch import read

start(snakemake)
demos = read(snakemake.params.path, **snakemake.params.columns)
logging.getLogger("steadyhand").info("read %s", demos)
save_demonstrations(demos, snakemake.output.demonstrations)
