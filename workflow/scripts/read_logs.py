import logging

from steadyhand.pipeline.job import start
from steadyhand.readers.dispatch import read
from steadyhand.storage import save_demonstrations

start(snakemake)
demos = read(snakemake.params.path, **snakemake.params.columns)
logging.getLogger("steadyhand").info("read %s", demos)
save_demonstrations(demos, snakemake.output.demonstrations)
