# Everything here needs only Python 3.11 or newer, and installs into .venv.
PYTHON ?= python3
BIN := .venv/bin
# uv is much faster, but only pip reads a mirror or proxy from pip.conf.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt -e $(1) \
	|| $(BIN)/python -m pip install --quiet -c constraints.txt -e $(1)

# Container images often set this. uv compiles nothing, so every start would then compile Django.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint style imports types constraints schema docs

# Options for `serve` or pytest go in ARGS: make run ARGS="--port 8080"
run: .venv/installed
	@exec $(BIN)/callqa serve --demo $(ARGS)

test: .venv/installed-dev
	@$(BIN)/python -m qa.hosting.postgres_programs >/dev/null
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: style imports types

style: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

imports: .venv/installed-dev
	$(BIN)/lint-imports --no-logo

types: .venv/installed-dev
	$(BIN)/mypy

constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

schema: .venv/installed-dev
	$(BIN)/python -m tests.support.schema

docs: .venv/installed-dev
	$(BIN)/python docs/generate.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "callqa needs Python 3.11 or newer. Name one: make PYTHON=python3.12"; exit 2; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing callqa into .venv…"
	@$(call install,".[audio]")
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing callqa and its test tools into .venv…"
	@$(call install,".[dev]")
	@touch $@ .venv/installed
