# The Python and TypeScript SDKs, and the MCP server. Needs Python 3.10 or later, and Node.js 20.19 or later.
PYTHON_GENERATOR := $(BUILD)/python-generator
NODE_MODULES := client/typescript/node_modules/.package-lock.json
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

GENERATORS += $(PYTHON_GENERATOR)/installed $(NODE_MODULES)

# The generator's version is the oldest grpcio and protobuf that users can have: see pyproject.toml.
$(PYTHON_GENERATOR)/installed: .ci/sdk.mk
	python3 -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) grpcio-tools==1.71.2 grpcio==1.71.2 protobuf==5.29.6
	touch $@

$(NODE_MODULES): client/typescript/package-lock.json
	cd client/typescript && npm ci --ignore-scripts --no-audit --no-fund

PYTHON_LINTERS := $(BUILD)/python-linters
SDK_PACKAGES := $(BUILD)/packages

$(PYTHON_LINTERS)/installed: .ci/sdk.mk
	python3 -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) ruff==0.17.8 mypy==2.5.0 cryptography==51.0.1 \
	  types-grpcio==1.85.0.20261028 types-protobuf==7.37.0.20261227
	touch $@

.PHONY: check-python check-typescript sdk-packages check-sdk
CHECKS += check-python check-typescript check-sdk

check-python: $(PYTHON_LINTERS)/installed
	cd client/python && export PATH=$(PYTHON_LINTERS)/bin:$$PATH && \
	  ruff check --no-cache && ruff format --no-cache --diff && mypy --cache-dir $(BUILD)/mypy

check-typescript: $(NODE_MODULES)
	cd client/typescript && npx tsc --noEmit && npx eslint .
	! grep -q '"resolved"' client/typescript/package-lock.json

# The wheel and the npm tarball.
sdk-packages: $(PYTHON_GENERATOR)/installed $(NODE_MODULES)
	rm -rf $(SDK_PACKAGES)
	$(PYTHON_GENERATOR)/bin/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(SDK_PACKAGES) ./client/python
	cd client/typescript && npm pack --loglevel warn --pack-destination $(SDK_PACKAGES)

# Installs both outside the checkout, the wheel also with the oldest requirements that it allows. From there run the
# scenarios, the examples in the docs, and the official MCP client.
check-sdk: build sdk-packages
	set -e; outside=$$(mktemp -d); trap 'rm -rf $$outside' EXIT; \
	oldest=$$(sed -n '/^dependencies/ { s/.*\[//; s/[]",]//g; s/>=/==/g; p; }' client/python/pyproject.toml); \
	install() { python3 -m venv --without-pip $$outside/$$1; \
	  $(PYTHON_GENERATOR)/bin/python -m pip --python $$outside/$$1/bin/python install --quiet --no-compile $(SDK_PACKAGES)/*.whl $$2; }; \
	install newest "pytest==9.2.0 mcp==2.4.1"; \
	install oldest "$$oldest"; \
	npm install --prefix $$outside --loglevel warn --no-audit --no-fund $(SDK_PACKAGES)/*.tgz @types/node@20.19.9; \
	CGO_ENABLED=0 GENESISGUARD_TEST_BINARY=$(BINARY) GENESISGUARD_TEST_INSTALLED=$$outside \
	  go test -count=1 -tags sdk -skip TestGo ./client/scenarios
