# Every target builds the part of .venv that it needs, from the versions in constraints.txt.

PYTHON ?= python3
BIN := .venv/bin
# Neighbouring tests stay together, and share their games, until one process has nothing left to do.
SIDE_BY_SIDE := --numprocesses 2 --dist worksteal
PYTEST := $(BIN)/pytest $(SIDE_BY_SIDE)
LOWEST := .venv/lowest
LOWEST_TESTS := tests/game tests/stores tests/cli/test_game_commands.py \
	tests/cli/test_solution_commands.py tests/analysis/test_plots.py tests/solution/test_lazy.py \
	tests/solution/test_dataframes.py
.DEFAULT_GOAL := help
.PHONY: help install solve test check lowest lint bench study notebooks pins

# Many containers set this. Each of the tests' and benchmarks' commands would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

# A value reaches the shell as one quoted word, whatever it holds.
quote = '$(subst ','\'',$(1))'
option = $(if $(value $(2)),--$(1)=$(call quote,$(value $(2))))
CLUSTER_OPTIONS = $(call option,workers,WORKERS) $(call option,memory-limit,MEMORY_LIMIT) \
	$(call option,scheduler,SCHEDULER) $(call option,cluster,CLUSTER)
EXTRAS = $(if $(CLUSTER),.venv/has-cluster) $(if $(filter s3://%,$(value STORE)),.venv/has-s3)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

install: .venv/has-solver ## Put the farkle command in .venv/bin

solve: .venv/has-solver $(EXTRAS) ## Solve a game: RULES VARIANT GOAL FLOOR PLAYERS STORE FULL WORKERS MEMORY_LIMIT SCHEDULER CLUSTER
	@$(BIN)/farkle solve $(call option,rules,RULES) $(call option,variant,VARIANT) $(call option,goal,GOAL) \
		$(call option,floor,FLOOR) $(call option,players,PLAYERS) $(call option,store,STORE) \
		$(if $(filter-out 0 no false,$(FULL)),--full) $(CLUSTER_OPTIONS)

study: .venv/has-solver $(EXTRAS) ## Solve and compare a series: RULES VARIANT FLOORS GOALS VARY OUTPUT, and the cluster of solve
	@$(BIN)/farkle study $(call option,rules,RULES) $(call option,variant,VARIANT) $(call option,floors,FLOORS) \
		$(call option,goals,GOALS) $(call option,vary,VARY) $(call option,output,OUTPUT) \
		$(CLUSTER_OPTIONS)

test: .venv/has-test ## Run the quick tests
	$(PYTEST) -m "not slow"

check: .venv/has-test lowest ## Run the full-size references and the slow fault tests
	$(PYTEST) -m slow

lowest: $(LOWEST)/has-test ## Run some quick tests on the lowest versions that pyproject.toml allows
	$(LOWEST)/bin/python -c 'import distributed.dashboard.scheduler'
	$(LOWEST)/bin/pytest $(SIDE_BY_SIDE) -m "not slow" $(LOWEST_TESTS)

lint: .venv/has-lint node_modules/.package-lock.json ## Run the linters and type checkers (needs Node.js)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: .venv/has-test ## Time the solver beside the yardstick: ONLY picks benchmarks, AGAINST a commit to compare with
	$(BIN)/python -m benchmarks $(ONLY) $(call option,against,AGAINST)

notebooks: .venv/has-notebooks ## Run the notebooks in place; SMALL=1 only tries them, on small games
	$(BIN)/python notebooks/run.py $(if $(SMALL),--small)

pins: ## Pin the newest versions in constraints.txt (needs uv)
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--upgrade --no-annotate --custom-compile-command "make pins" --output-file constraints.txt

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

# Each `>=` becomes `==`, so a bound that cannot be installed fails.
$(LOWEST)/has-test: pyproject.toml
	@echo "Installing the lowest versions in $(LOWEST)" >&2
	@$(PYTHON) -m venv --clear $(LOWEST)
	@grep -oE '[a-z][][a-z0-9-]*>=[0-9.]+' $< | sed 's/\[.*\]//; s/>=/==/' > $(LOWEST)/pins.txt
	@$(LOWEST)/bin/pip install --quiet --no-compile --constraint $(LOWEST)/pins.txt --editable '.[test]' >&2
	@touch $@

.venv/has-solver: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: pass PYTHON=path")'
	@echo "Installing the solver in .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable . >&2
	@touch $@

.venv/has-%: .venv/has-solver
	@echo "Installing the $* extra in .venv" >&2
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]' >&2
	@touch $@
