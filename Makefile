PYTHON ?= python3
PICTURES ?=
CAMERA ?= $(PICTURES)
CLIP ?=
BENCH_OPTIONS ?=
# Three for two cores, since many tests spend their time waiting for a lease or a poll.
TEST_PROCESSES ?= 3
BIN := .venv/bin
# Edgel starts many processes, and each would compile it again.
unexport PYTHONDONTWRITEBYTECODE
WINDOWS_TESTS ?= $(addprefix tests/,windows store indexing jobs parts search collection cli web)

# A folder as one shell word. Edgel itself expands the `~` of PICTURES=~/Pictures.
folder = $(if $(1),'$(subst ','\'',$(1))')

.PHONY: run test test-packaging test-windows test-windows-short test-image lint bench lock docs

run: .venv/installed
	$(BIN)/edgel serve $(call folder,$(PICTURES))

test: .venv/installed-dev
	@sh scripts/need.sh redis-server:redis-server chromium:chromium unshare:util-linux curl:curl jpegtran:libjpeg-turbo-progs
	@$(MAKE) --no-print-directory lint
	$(BIN)/pytest --numprocesses $(TEST_PROCESSES) --dist loadfile --no-loadscope-reorder --ignore tests/packaging

test-packaging: .venv/installed-dev
	$(BIN)/pytest tests/packaging

test-windows: .wine/installed
	bash scripts/wine.sh .wine/python/python.exe -m pytest -p no:cacheprovider $(WINDOWS_TESTS)

test-windows-short:
	@$(MAKE) --no-print-directory test-windows \
		WINDOWS_TESTS='tests/windows --ignore tests/windows/test_command.py'

test-image:
	sh scripts/build-image.sh

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows shared/edgel/system
	$(BIN)/lint-imports

bench: .venv/installed-dev .bench/peers/installed
	@sh scripts/need.sh redis-server:redis-server
	$(BIN)/python -m benchmarks.speed $(call folder,$(PICTURES)) --camera $(call folder,$(CAMERA)) \
		$(if $(CLIP),--clip $(call folder,$(CLIP))) $(BENCH_OPTIONS)

lock: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

docs: .venv/installed-dev
	$(BIN)/typer edgel_cli.main utils docs --name edgel --output docs/cli.md

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Edgel needs Python 3.11 or later. Name one with PYTHON=...")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/need.sh :python3-venv
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[formats]"
	@echo "Installed with the formats extra, of which x265 and the JPEG XL plugin are under the GPL."
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[formats,dev]"
	@touch $@ .venv/installed

.wine/installed: pyproject.toml requirements.lock scripts/wine-setup.sh | .venv/installed-dev
	sh scripts/wine-setup.sh
	@touch $@

.bench/peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .bench/peers
	.bench/peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	@touch $@
