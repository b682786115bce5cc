PYTHON ?= python3
BIN = .venv/bin
SOURCE_LINKS = build/source/docurator

.PHONY: demo test test-hosts lint stress bench screenshots docs

demo: .venv/installed
	$(BIN)/docurator demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

# Linux only. The hosts run in a network namespace that has only the loopback interface.
test-hosts: .venv/installed-dev build/hosts/installed
	unshare --net --map-root-user sh -c 'ip link set lo up && $(BIN)/pytest -q -n auto tests/hosts'

build/hosts/installed: tests/hosts/package.json
	mkdir -p build/hosts
	cp $< build/hosts/
	npm install --silent --ignore-scripts --no-audit --no-fund --no-package-lock --prefix build/hosts
	touch $@

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Only the tests that grow with STRESS. `-k` also matches the marker that Hypothesis adds.
stress: .venv/installed-dev
	STRESS=1 $(BIN)/pytest -q -n auto --dist worksteal -k 'hypothesis or stress or state_machine or git_merges'

screenshots: .venv/installed
	$(BIN)/python screenshots/generate.py

docs: .venv/installed
	$(BIN)/python docs/generate.py

# Timed from an ordinary install, since an editable one slows every start. Needs npm for Backlog.md.
# CLONES is a directory of clones named OWNER+NAME; without it, the rows for real repositories are skipped.
bench: .venv/installed build/bench/peers
	rm -rf build/lib
	build/bench/venv/bin/pip install -q .
	$(BIN)/python -m benchmarks $(if $(CLONES),--clones $(CLONES)) $(PARTS)

build/bench/peers: Makefile
	$(PYTHON) -m venv build/bench/venv
	build/bench/venv/bin/pip install -q intent-cli-python==2.1.0 agentslint==0.1.0
	npm install --silent --no-audit --no-fund --prefix build/bench backlog.md@1.52.0
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("docurator needs Python 3.15 or newer, and $(PYTHON) is %d.%d: run make PYTHON=python3.15" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

# Static tools cannot follow `package-dir`, so a directory of links gives them the installed layout.
$(SOURCE_LINKS):
	mkdir -p $@
	for package in store tui cli; do ln -sfn ../../../$$package $@/$$package; done

.venv/installed: pyproject.toml | $(BIN)/pip $(SOURCE_LINKS)
	$(BIN)/pip install -q -e .
	echo "$(CURDIR)/build/source" > "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/docurator-source.pth"
	touch $@

# syrupy 4.8.0, which the snapshot plugin pins, declares pytest<9 but works with it.
.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/pip install -q --no-deps pytest-textual-snapshot==1.1.0 syrupy==4.8.0
	touch $@
