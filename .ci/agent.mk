# A real, unmodified agent runtime under `genesisguard confine`. Needs Python 3.10 or later, and git.
AGENT_PACKAGES := mini-swe-agent==2.4.6 litellm==1.115.1 openai==3.76.1
AGENT_ENV := $(CURDIR)/.build/agent-env

$(AGENT_ENV)/installed: .ci/agent.mk
	python3 -m venv --clear $(AGENT_ENV)
	$(AGENT_ENV)/bin/pip install --quiet --disable-pip-version-check $(AGENT_PACKAGES)
	touch $@

.PHONY: check-agent
CHECKS += check-agent
check-agent: $(AGENT_ENV)/installed
	CGO_ENABLED=0 GENESISGUARD_TEST_AGENT_ENV=$(AGENT_ENV) go test -count=1 -tags agent -run TestRealAgent ./deploy/examples
