# Needs an idle machine, and root for the figures of memory. sudo and bubblewrap take part where they work.
.PHONY: bench
bench: build $(BUILD)/mesh/bin/genesis-mesh
	$(GO_BUILD) -o $(BUILD)/bench ./server/bench
	$(BUILD)/bench -binary $(BINARY) -mesh $(MESH)
