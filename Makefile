PYTHON ?= python3
export PYTHON
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: install demo test test-all lint bench tools-demo tools-test

install: .venv/extras.stamp

demo: .venv/base.stamp
	$(BIN)/checker demo

test: lint
	$(BIN)/pytest -n auto --dist worksteal

test-all: lint
	$(BIN)/pytest -n auto --dist worksteal -m "" --resume

lint: .venv/extras.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/extras.stamp
	$(INSTALL) -e '.[bench]'
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.reports

tools-demo tools-test: tools-%:
	scripts/install-tools.sh $*

.venv/base.stamp: pyproject.toml constraints.txt | tools-demo
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	$(BIN)/python -m compileall -q protocol crypto_fpga control_fpga boards host
	touch $@

.venv/extras.stamp: .venv/base.stamp | tools-test
	$(INSTALL) -e '.[synth,cluster,gui,traces,dev]'
	touch $@
