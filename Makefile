# make               reproduce everything, into results/
# make quick         every rule at small sizes
# make locomotion    HalfCheetah and Ant, into results-locomotion/
# make test          linters and tests
# make test-conda    the quick config, each rule in its own conda environment
# make test-slurm    a small study on a one-node Slurm (as root; see docs/cluster.md)
# make test-install  the package, installed from a wheel and from a git URL
# make setup         only build .venv, which every other target does first
# make bench         speed beside a plain baseline
# make pins          move the lock file and the conda pins to the newest versions

PYTHON ?= python$(shell cat .python-version)
CORES ?= 8
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

# Jobs run side by side, and threads that outnumber the cores are many times slower.
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
export MKL_NUM_THREADS := 1

BIN := .venv/bin
EXPERT := $(wildcard results/experts/lunar_lander.safetensors)
DEPLOYMENT := tests/workflow/deployment
# A virtual environment holds absolute paths, so one that was moved is built again.
VENV := .venv/installed-$(firstword $(shell pwd -P | cksum))
MOVED := $(filter-out $(VENV),$(wildcard .venv/installed-*))
# Where the user has no conda, micromamba installs one into build/.
ifeq ($(shell command -v conda),)
CONDA := build/conda/condabin/conda
export PATH := $(PATH):$(CURDIR)/$(dir $(CONDA))
endif

.PHONY: all setup quick locomotion test lint test-conda test-slurm test-install bench pins

all: $(VENV)
	$(BIN)/snakemake --cores $(CORES)

setup: $(VENV)

quick: $(VENV)
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

locomotion: $(VENV)
	$(BIN)/snakemake --cores $(CORES) --configfile config/locomotion.yaml

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses $(CORES) --dist loadfile

lint: $(VENV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

test-conda: $(VENV) $(CONDA)
	$(BIN)/pytest -m conda $(DEPLOYMENT)

test-slurm: $(VENV)
	$(DEPLOYMENT)/with_slurm.sh $(BIN)/pytest -m slurm $(DEPLOYMENT)

test-install: $(VENV)
	$(BIN)/pytest -m install $(DEPLOYMENT)

bench: $(VENV)
	$(BIN)/python benchmarks/training_speed.py
	$(BIN)/python benchmarks/interfaces.py
	$(if $(EXPERT),$(BIN)/python benchmarks/lander.py $(EXPERT))

pins: $(VENV) $(CONDA)
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --upgrade \
		--no-annotate --custom-compile-command "make pins" --quiet --output-file requirements.lock
	$(BIN)/python envs/refresh_pins.py

# On Linux, PyPI's torch brings 4 GB of CUDA that nothing here uses. So take a CPU build from
# pip's own sources or from PyTorch's index, if either has one. The lock is read as constraints,
# so that build brings none of the CUDA packages in it.
CPU_TORCH = $(BIN)/pip install --no-deps --retries 1 --timeout 15 $(shell grep '^torch==' requirements.lock)+cpu
# Box2D is compiled, and does not declare that its build needs SWIG.
INSTALL = $(BIN)/pip install --constraint requirements.lock
$(VENV): pyproject.toml requirements.lock .python-version
	$(PYTHON) -m venv $(if $(MOVED),--clear) .venv
	$(CPU_TORCH) 2>/dev/null || $(CPU_TORCH) --index-url $(TORCH_INDEX) 2>/dev/null || \
		echo "Found no separate CPU build of torch; taking PyPI's."
	$(INSTALL) setuptools swig
	PATH="$(CURDIR)/$(BIN):$$PATH" $(INSTALL) --no-build-isolation box2d-py
	$(INSTALL) --editable ".[dev]"
	touch $@

build/conda/condabin/conda:
	micromamba create --yes --quiet --prefix $(CURDIR)/build/conda --channel conda-forge conda
