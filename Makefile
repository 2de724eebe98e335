# `make demo` and `make test` need only Go. `make check` sets up whatever else it needs under .build.
BUILD := $(CURDIR)/.build
TOOLS := $(BUILD)/tools
BINARY := $(BUILD)/genesisguard
# The tag drops gRPC's debug pages, whose templates would be parsed at every start.
GO_BUILD := CGO_ENABLED=0 go build -tags grpcnotrace
export PATH := $(TOOLS):$(PATH)

.PHONY: build demo test test-tools check generate check-lint check-generated check-race check-portable clean
.DEFAULT_GOAL := build

build:
	$(GO_BUILD) -o $(BINARY) ./cmd/genesisguard

demo: build
	PATH="$(BUILD):$$PATH" sh docs/demo.sh

test: build
	CGO_ENABLED=0 GENESISGUARD_TEST_BINARY=$(BINARY) go test -timeout 30m ./...

# Each fragment adds its targets to CHECKS.
CHECKS := check-lint check-generated check-portable check-race
include $(wildcard .ci/*.mk)
check: $(CHECKS)

# Programs without which some of `make test` is skipped.
test-tools: $(TOOLS)/grpcurl $(TEST_TOOLS)

check-lint: $(TOOLS)/golangci-lint $(TOOLS)/buf
	golangci-lint run
	buf lint
	buf format --diff --exit-code

generate: $(GENERATORS)
	buf generate --clean

check-generated: $(GENERATORS)
	rm -rf $(BUILD)/generated
	buf generate --output $(BUILD)/generated
	diff -r --exclude __pycache__ gen $(BUILD)/generated/gen

check-portable:
	GOOS=darwin GOARCH=arm64 $(GO_BUILD) -o /dev/null ./cmd/genesisguard
	GOOS=linux GOARCH=arm64 $(GO_BUILD) -o /dev/null ./cmd/genesisguard

check-race: build test-tools
	CGO_ENABLED=1 GENESISGUARD_TEST_BINARY=$(BINARY) go test -race -timeout 30m ./...

clean:
	rm -rf $(BUILD) dist
