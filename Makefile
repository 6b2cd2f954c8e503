# `make run` builds and tests ncnn; `make test` checks the harness. Each installs what it lacks first.
PYTHON ?= python3
ARGS ?= misc/ncnn
VENV := .venv
TOOLS := $(CURDIR)/.tools

.PHONY: run test long bench run-tools test-tools clean

run: run-tools $(VENV)/bin/harness
	$(VENV)/bin/harness build $(ARGS)

test long bench: test-tools $(VENV)/bin/tox
	PATH="$$PATH:$(TOOLS)/bin:/usr/sbin" $(VENV)/bin/tox $(if $(filter test,$@),,-e $@)

run-tools:
	@scripts/need-packages bubblewrap mmdebstrap uidmap debian-archive-keyring ca-certificates python3-venv
	@scripts/need-subordinate-ids

# Debian has neither an S3 server nor actionlint.
test-tools: run-tools
	@scripts/need-packages git chromium fonts-dejavu-core $$(command -v dockerd >/dev/null || echo docker.io)
	@test -x $(TOOLS)/bin/weed || micromamba create -q -y -p $(TOOLS) -c conda-forge seaweedfs actionlint || \
		echo "The tests of S3 and of the CI examples need micromamba, or weed and actionlint on the PATH." >&2

$(VENV)/bin/pip: | run-tools
	$(PYTHON) -m venv $(VENV)

$(VENV)/bin/harness: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install -q -e .
	@touch $@

$(VENV)/bin/tox: | $(VENV)/bin/pip
	$(VENV)/bin/pip install -q tox

clean:
	rm -rf $(VENV) .tox $(TOOLS) dist
