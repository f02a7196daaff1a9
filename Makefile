PYTHON ?= python3
EXTRAS ?=
BIN := .venv/bin

.PHONY: run test quick lint setup dev lock

run: setup
	$(BIN)/antiphon serve $(ARGS)

test: dev
	$(BIN)/pytest $(ARGS)

quick: dev
	$(BIN)/pytest -m "not slow" --ignore tests/agent/engines --ignore tests/web $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

setup: .venv/.installed
	$(if $(EXTRAS),scripts/add-extras $(EXTRAS))

dev: .venv/.developing

lock: setup
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra postgres pyproject.toml | { cat; echo '-e .'; } > requirements.txt

.venv/.installed: pyproject.toml requirements.txt
	PYTHON='$(PYTHON)' scripts/install
	touch $@

.venv/.developing: .venv/.installed
	scripts/add-extras dev
	touch $@
