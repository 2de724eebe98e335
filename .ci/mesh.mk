# Interoperability with the real Genesis Mesh, which needs Python 3.12: the one on PATH, or else conda-forge's.
MESH_PACKAGE := genesis-mesh==1.8.1
MESH := $(BUILD)/mesh/bin/genesis-mesh

$(MESH): .ci/mesh.mk
	rm -rf $(BUILD)/mesh
	python3.12 -m venv $(BUILD)/mesh 2>/dev/null || \
		{ rm -rf $(BUILD)/mesh && micromamba create --quiet --yes --prefix $(BUILD)/mesh --channel conda-forge python=3.12 pip; }
	$(BUILD)/mesh/bin/python -m pip install --quiet --disable-pip-version-check $(MESH_PACKAGE)
	touch $@

.PHONY: check-mesh
CHECKS += check-mesh
check-mesh: build $(MESH)
	CGO_ENABLED=0 GENESISGUARD_TEST_BINARY=$(BINARY) GENESISGUARD_TEST_MESH=$(MESH) go test -count=1 -timeout 30m -tags mesh -run TestMesh ./server/meshtcp
