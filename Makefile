PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip
TORCH := torch==2.13.0

.PHONY: run test lint setup

run: setup
	$(BIN)/antiphon serve $(ARGS)

test: setup
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	@command -v c++ >/dev/null || { echo "A C++ compiler is needed to build llama.cpp (Debian: build-essential)."; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(PIP) install --quiet --upgrade pip
# On Linux the default torch brings gigabytes of CUDA. An installed torch is left alone.
ifeq ($(shell uname -s),Linux)
	$(PIP) show --quiet torch 2>/dev/null \
		|| $(PIP) install --quiet '$(TORCH)+cpu' 2>/dev/null \
		|| $(PIP) install '$(TORCH)' --index-url https://download.pytorch.org/whl/cpu \
		|| echo "No CPU build of torch was found, so the default one will be installed."
endif
	@echo "Installing. The first time, this builds llama.cpp, which takes a few minutes."
	CMAKE_ARGS="-DLLAVA_BUILD=OFF -DCMAKE_PROJECT_llama.cpp_INCLUDE='$(CURDIR)/scripts/lean-llama.cmake' $(CMAKE_ARGS)" \
		$(PIP) install --editable '.[dev]'
	touch $@
