PYTHON ?= python$(shell cat .python-version)
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo test test-long lint

install: .venv/installed

# An environment that another Python made cannot be updated in place.
.venv/created: .python-version
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: pyproject.toml .venv/created
	$(BIN)/pip install --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/diptych demo --folder .demo --port $(PORT)

# Three processes for two cores, since the tests of whole servers often wait.
test: install
	$(BIN)/pytest -m 'not long' --numprocesses 3 --dist loadfile --no-loadscope-reorder --durations 10

test-long: install
	$(BIN)/pytest -m long

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
