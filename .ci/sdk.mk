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
