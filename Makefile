PYTHON ?= python3
BIN := .venv/bin
PLATFORMS := x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-apple-darwin
# A server lowers its workers' priority, so the other process's tests would starve them. At the
# lowest priority all are equal.
PYTEST := nice -n 19 $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: run quick test kernels lint wheel-check pins-check examples benchmarks pins

run: .venv/installed
	$(BIN)/scalewright serve $(ARGS)

# The tests that need no browser, server or long sampling.
quick: .venv/installed-test
	$(PYTEST) -m "not slow" $(ARGS)

test: kernels
	$(PYTEST) $(ARGS)

# Once, so that the tests' processes and servers do not all compile them at the same time.
kernels: .venv/installed-test
	$(BIN)/python -c "from core.runs.kinds import KINDS; [kind.warm() for kind in KINDS.values()]"

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the wheel, installs it into an environment of its own and uses it from another folder.
wheel-check: kernels
	$(BIN)/python -m tests.check_wheel

# The pins must install without a compiler on Windows and on both kinds of Mac.
pins-check: .venv/installed-test
	for platform in $(PLATFORMS); do for python in 3.11 3.13; do \
		$(BIN)/uv pip compile pyproject.toml requirements.txt --only-binary :all: --quiet \
			--python-platform $$platform --python-version $$python >/dev/null || exit; \
	done; done

# Computes again those finished examples whose revision, request or table has changed.
examples: .venv/installed
	$(BIN)/python -m core.runs.build_examples $(ARGS)

benchmarks: .venv/installed-test
	$(BIN)/python -m benchmarks $(ARGS)

# Writes requirements.txt from the dependencies in pyproject.toml.
pins:
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --fork-strategy fewest \
		--no-annotate --custom-compile-command "make pins" --quiet --output-file requirements.txt

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

# uv takes seconds where pip takes minutes, and the wheel check reuses what it has unpacked.
.venv/installed-test: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements.txt \
		--editable ".[test]"
	touch .venv/installed $@
