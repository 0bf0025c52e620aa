PYTHON ?= python3
PREFIX ?= $(HOME)/.local
LISTEN ?= 127.0.0.1:8080
INDEX ?= default
# OpenSearch does not run as root, and another user may not be able to enter root's checkout.
OPENSEARCH ?= $(if $(filter 0,$(shell id -u)),/opt/searchkit-opensearch,.venv/opensearch-server)

BIN := .venv/bin
KIT := $(BIN)/python bin/searchkit
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet
CHECK_TOOLS := $(PYTHON) -c 'from searchkit import compiling; compiling.check_tools()'
# Settings reach the shell as variables, so that a URL is never read as a command.
export URL INDEX LISTEN PREFIX FILE ONLY OPENSEARCH SEMANTIC

.PHONY: help venv core wheel demo test test-opensearch soak fuzz sanitize bench lint format links reference translations install crawl index start stop status backup clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

venv: core ## Make .venv, with what searchkit needs

core: .venv/base
	@$(BIN)/python -m searchkit.compiling

# Debian's python3 comes without ensurepip; the system's own pip can then fill the environment.
.venv/base: setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "searchkit needs Python 3.11 or later; name one with PYTHON=")'
	@$(CHECK_TOOLS)
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv >/dev/null 2>&1 \
		|| { $(PYTHON) -m venv --clear --without-pip .venv && $(PYTHON) -m pip --quiet --python $(BIN)/python install pip; } \
		|| { echo "$(PYTHON) has neither venv nor pip; on Debian or Ubuntu: apt install python3-venv" >&2; exit 2; }
	$(PIP) install --editable '.[core]'
	@$(BIN)/python -m compileall -q searchkit
	@touch $@

.venv/test .venv/lint .venv/bench .venv/fuzz .venv/opensearch .venv/semantic: .venv/base
	$(PIP) install --editable '.[$(@F)]'
	@touch $@

demo: core $(if $(SEMANTIC),.venv/semantic) ## Index the sample site, or URL=https://…, and serve it; SEMANTIC=1 adds meaning
	@if [ -n "$$URL" ]; then sh data/demo.sh $(KIT); else $(BIN)/python data/demo.py; fi

test: core .venv/test ## Run the tests
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile --no-loadscope-reorder --quiet

test-opensearch: core .venv/test .venv/opensearch $(OPENSEARCH)/libexec/opensearch ## Run the backend tests on a real OpenSearch
	$(BIN)/python -m pytest --opensearch --numprocesses 2 --quiet

$(OPENSEARCH)/libexec/opensearch:
	@command -v micromamba >/dev/null || { echo "micromamba is needed to install OpenSearch; or name a conda environment that has it, with OPENSEARCH=" >&2; exit 2; }
	micromamba create --yes --quiet --prefix "$$OPENSEARCH" --override-channels --channel conda-forge opensearch=3

soak: core .venv/test ## Run the long form of the fault tests
	SOAK=1 $(BIN)/python -m pytest --quiet -rsP tests/faults

fuzz: core .venv/fuzz ## Fuzz each parser, and the core, for FUZZ_SECONDS (default: 180)
	$(BIN)/python -m tests.fuzz --seconds "$${FUZZ_SECONDS:-180}" $$ONLY

sanitize: .venv/test ## Run the core's fuzz tests at length, under AddressSanitizer
	sh tests/fuzz/sanitize.sh $(BIN)/python

bench: core .venv/bench ## Time searchkit beside its peers; ONLY="crawl search" picks parts
	$(BIN)/python -m tests.bench $$ONLY

node_modules: package.json
	npm install --silent --no-audit --no-fund
	@touch $@

lint: .venv/lint node_modules ## Check style, types and imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PATH="$(BIN):$$PATH" cython-lint --max-line-length 100 searchkit/core/*.px[di] searchkit/core/*.pyx
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/eslint searchkit/static/scripts searchkit/web/static
	node_modules/.bin/tsc --project searchkit/static
	node_modules/.bin/tsc --project searchkit/web

format: .venv/lint ## Format the code
	$(BIN)/ruff check --select I --fix --quiet
	$(BIN)/ruff format

links: .venv/base ## Make the links in bin/ and cgi-bin/ from the table of programs
	$(BIN)/python -m tests.generated links

reference: .venv/base ## Make docs/commands.md from the commands' help
	$(BIN)/python -m tests.generated reference

translations: ## Compile the translations in searchkit/web/locale, with GNU gettext
	for po in searchkit/web/locale/*/*/*.po; do msgfmt --no-hash -o "$${po%.po}.mo" "$$po"; done

wheel: .venv/base ## Build a wheel in dist/, which installs with no compiler on a machine like this one
	$(PIP) wheel --no-deps --wheel-dir dist .

install: ## Install the command `searchkit` under PREFIX (default: ~/.local)
	@$(CHECK_TOOLS)
	$(PYTHON) -m venv "$$PREFIX/lib/searchkit"
	"$$PREFIX/lib/searchkit/bin/python" -m pip --disable-pip-version-check --quiet install .
	mkdir -p "$$PREFIX/bin"
	ln -sf ../lib/searchkit/bin/searchkit "$$PREFIX/bin/searchkit"

crawl: .venv/base ## Crawl URL=…, or refresh all that INDEX has crawled
	@$(KIT) crawl --index "$$INDEX" $${URL:+"$$URL"}

index: .venv/base ## Publish what has been crawled
	@$(KIT) index --index "$$INDEX"

start: .venv/base ## Start the daemon, which keeps INDEX fresh
	@$(KIT) vagabond_daemon --index "$$INDEX" -d

stop: .venv/base ## Stop the daemon
	@$(KIT) stop_daemon --index "$$INDEX"

status: .venv/base ## Check the health of INDEX
	@$(KIT) status --index "$$INDEX"

backup: .venv/base ## Back INDEX up to FILE (default: a dated file in data/backups/)
	@$(KIT) stortool --index "$$INDEX" --backup "$${FILE:-$${SEARCHKIT_DATA:-data}/backups/$$INDEX-$$(date +%F).zip}"

clean: ## Remove .venv, caches and the demo's indexes; other indexes stay
	rm -rf .venv build dist node_modules *.egg-info .*_cache data/demo data/demo-*
	rm -f searchkit/core/*.so searchkit/core/*.so.stamp
	find searchkit tests -name __pycache__ -prune -exec rm -rf {} +
