# The fault tests at length, and a log of a million entries. It is not part of `make check`: see docs/faults.md.
SEED ?= 1
SOAK := CGO_ENABLED=0 GENESISGUARD_TEST_BINARY=$(BINARY) go test -count=1 -v -timeout 3h ./server/faults -seed $(SEED)

.PHONY: soak
soak: build
	$(SOAK) -kills 1000 -rounds 10 -commands 100000
	$(SOAK) -run '^$$' -bench LargeLog -benchtime 1x -entries 1000000
