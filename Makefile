PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test test-library test-notebooks lint notebooks figures bench docs wheel-check

run: $(INSTALLED)  ## The two simulated demos, offline
	$(BIN)/stratalyst run demo demo_expression

test: lint  ## Lint, types, pytest, and the notebooks under nbval
	$(MAKE) -j 2 test-library test-notebooks

test-library: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup

test-notebooks: $(INSTALLED)
	rm -rf notebooks/results notebooks/.stratalyst-study.json
	$(BIN)/pytest --nbval --nbval-current-env --nbval-sanitize-with tests/nbval.cfg -W default notebooks

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

notebooks: $(INSTALLED)  ## Refresh the committed demo outputs
	$(BIN)/python scripts/refresh_notebooks.py

figures: $(INSTALLED)  ## Remake figures/ from the real cohorts; analyses that are up to date are not rerun
	$(BIN)/python scripts/make_figures.py

docs: $(INSTALLED)  ## Rewrite the tables of docs/parameters.md, and a new study's parameter file
	$(BIN)/python scripts/write_parameters.py

bench: $(INSTALLED)  ## Every feature's speed beside its baseline; keep the cores idle
	for script in tests/benchmarks/bench_*.py; do $(BIN)/python $$script || exit 1; done

$(INSTALLED): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev,dask]"
	touch $@

wheel-check: $(INSTALLED)  ## Install a built wheel in a clean environment, and use it outside the checkout
	PYTHON=$(PYTHON) bash scripts/check_wheel.sh
