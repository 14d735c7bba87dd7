PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test yardsticks field logs lint bench tools vscode

run: .venv/.run
	@$(BIN)/agentlearnd shell

test: .venv/.dev
	$(BIN)/pytest -n auto --dist worksteal

# The large corpora that `test` leaves out: all episodes but the given ones, and the stories.
yardsticks: .venv/.dev
	$(BIN)/pytest -n auto --dist worksteal -m yardstick

field: .venv/.dev
	$(BIN)/python -m tests.corpora.field --corpus "$(or $(CORPUS),$(error Set CORPUS to a clone of entireio/cli))"

logs: .venv/.dev
	$(BIN)/python -m tests.corpora.logs --data "$(or $(DATA),$(error Set DATA to a clone of lacinoire/master-thesis))"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	git ls-files -z '*.bash' '*.sh' .ci/run | xargs -0 shellcheck

bench: .venv/.dev
	$(BIN)/python -m bench $(ONLY)

# The README's example in a real VS Code, on loopback. It needs chromium.
vscode: .venv/.dev
	bash .ci/install-vscode.sh
	$(BIN)/python -m tests.vscode .tools/vscode.png

# The shells, prompts and agent CLIs that the tests drive, installed under .tools/.
tools:
	for script in .ci/install-*.sh; do bash "$$script" || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.run
