PYTHON ?= python3
BIN := .venv/bin

.PHONY: run quick test lint wheel-check examples benchmarks pins

run: .venv/installed
	$(BIN)/scalewright serve $(ARGS)

# The tests that need no browser, server or long sampling.
quick: .venv/installed-test
	$(BIN)/pytest -m "not slow" --numprocesses 2 --dist loadfile $(ARGS)

# In one process, because the servers that it starts use every core.
test: .venv/installed-test
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the wheel, installs it into an environment of its own and uses it from another folder.
wheel-check: .venv/installed-test
	$(BIN)/python -m tests.check_wheel

# Computes again those finished examples whose revision, request or table has changed.
examples: .venv/installed
	$(BIN)/python -m core.runs.build_examples $(ARGS)

benchmarks: .venv/installed-test
	$(BIN)/python -m benchmarks $(ARGS)

# Needs uv. Writes requirements.txt from the dependencies in pyproject.toml.
pins:
	uv pip compile pyproject.toml --universal --python-version 3.11 --fork-strategy fewest \
		--no-annotate --custom-compile-command "make pins" --quiet --output-file requirements.txt

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[test]"
	touch $@
