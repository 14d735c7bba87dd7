PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxschedchunk 4

.PHONY: commands run test integration yardsticks test-all field logs lint lint-workflow bench vscode demo constraints
.PHONY: tools conda-tools npm-tools

run: .venv/.run
	@$(BIN)/agentlearnd shell

test: .venv/.dev
	$(PYTEST)

# The end-to-end tests, those that drive what `make tools` installs, and the other slow ones.
integration: .venv/.dev
	$(PYTEST) -m integration

# The cases, the stories, and all episodes but the given ones.
yardsticks: .venv/.dev
	$(PYTEST) -m yardstick

test-all: .venv/.dev
	$(PYTEST) -m ''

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

lint-workflow:
	bash .ci/install-actionlint.sh
	.tools/actionlint/bin/actionlint

# The reference page of commands. A test fails when it is stale.
commands: .venv/.dev
	$(BIN)/python -m agentlearnd.cli.reference > docs/reference/commands.md

bench: .venv/.dev
	$(BIN)/python -m bench $(ONLY)

# The README's example in a real VS Code, on loopback. It needs chromium.
vscode: .venv/.dev
	bash .ci/install-vscode.sh
	$(BIN)/python -m tests.vscode .tools/vscode.png

# The README's picture, from a real hooked bash. It needs tmux and a C compiler.
demo: .venv/.dev
	$(BIN)/python -m tests.demo docs/demo.svg

# What the tests drive, installed under .tools/. With -j the two halves run side by side, and each has its cache to itself.
tools: conda-tools npm-tools

NPM_INSTALLERS := .ci/install-agents.sh .ci/install-watchers.sh
npm-tools: INSTALLERS := $(NPM_INSTALLERS)
conda-tools: INSTALLERS := $(filter-out $(NPM_INSTALLERS),$(wildcard .ci/install-*.sh))
conda-tools npm-tools:
	for script in $(INSTALLERS); do bash "$$script" || exit; done

# Run it with the oldest supported Python, so that every pin can be installed on all of them.
constraints:
	$(PYTHON) -m venv --clear .tools/newest
	.tools/newest/bin/python -m pip install --quiet --editable '.[dev]'
	.tools/newest/bin/python -m pip freeze --exclude-editable >.ci/constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint .ci/constraints.txt --editable '.[dev]'
	@touch $@ .venv/.run
