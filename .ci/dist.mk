# `make dist` writes an archive for each platform, a .deb for each Linux one, and their checksums.
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || echo v0.0.0-g$$(git rev-parse --short HEAD))
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64
DIST ?= $(CURDIR)/dist
STAGE := $(BUILD)/stage
RELEASE_BUILD = $(GO_BUILD) -trimpath -ldflags '-s -w -X main.release=$(VERSION)'
tool.nfpm := github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

.PHONY: dist dist-common check-dist check-kubernetes
dist: $(PLATFORMS:%=dist-for-%)
	cd $(DIST) && sha256sum genesisguard_* > SHA256SUMS

dist-common: build
	rm -rf $(STAGE) $(DIST)/genesisguard_*
	mkdir -p $(DIST) $(addprefix $(STAGE)/common/,man completions systemd examples docs)
	$(RELEASE_BUILD) -tags manpages -o $(STAGE)/manpages ./cmd/genesisguard
	$(STAGE)/manpages $(STAGE)/common/man
	gzip -9n $(STAGE)/common/man/*
	for shell in bash zsh fish; do $(BINARY) completion $$shell > $(STAGE)/common/completions/$$shell || exit; done
	cp $(filter-out %.go,$(wildcard deploy/systemd/*.*)) $(STAGE)/common/systemd
	cp $(filter-out %.go,$(wildcard deploy/examples/*)) $(STAGE)/common/examples
	cp $(wildcard README.md docs/*.md) $(STAGE)/common/docs
	cp -R deploy/debian $(STAGE)

dist-for-%: name = genesisguard_$(VERSION:v%=%)_$*
dist-for-%: dist-common $(TOOLS)/nfpm
	cp -R $(STAGE)/common $(STAGE)/$(name)
	GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)) $(RELEASE_BUILD) -o $(STAGE)/$(name)/genesisguard ./cmd/genesisguard
	chmod -R a+rX,go-w $(STAGE)/$(name)
	tar --create --gzip --owner 0 --group 0 --sort name --file $(DIST)/$(name).tar.gz --directory $(STAGE) $(name)
	$(if $(filter linux_%,$*),cd $(STAGE)/$(name) && ARCH=$(*:linux_%=%) VERSION=$(VERSION) \
		nfpm package --config ../debian/nfpm.yaml --target $(DIST)/$(name).deb)

# The package is installed in a root of the test's own, which takes root to make.
CHECKS += check-dist
check-dist:
	$(MAKE) dist DIST=$(BUILD)/dist VERSION=v0.0.1-check PLATFORMS=linux_$$(go env GOARCH)
	CGO_ENABLED=0 go test -count=1 -timeout 30m -tags dist ./deploy
	CGO_ENABLED=0 go test -count=1 -timeout 30m -tags dist -exec $(CURDIR)/deploy/systemd/testdata/ownroot ./deploy/systemd

$(BUILD)/kubernetes/bin/kube-apiserver: .ci/dist.mk
	rm -rf $(BUILD)/kubernetes
	micromamba create --quiet --yes --prefix $(BUILD)/kubernetes --channel conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
	touch $@

CHECKS += check-kubernetes
check-kubernetes: build $(BUILD)/kubernetes/bin/kube-apiserver
	PATH="$(BUILD)/kubernetes/bin:$$PATH" CGO_ENABLED=0 GENESISGUARD_TEST_BINARY=$(BINARY) \
		go test -count=1 -timeout 30m -tags kubernetes -run TestAPIServer ./deploy/kubernetes
