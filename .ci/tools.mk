# Tools are pinned here, outside the module's own requirements.
tool.buf := github.com/bufbuild/buf/cmd/buf@v1.75.0
tool.golangci-lint := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
tool.grpcurl := github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.4
tool.protoc-gen-go := google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
tool.protoc-gen-go-grpc := google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2

GENERATORS += $(TOOLS)/buf $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc

$(TOOLS)/%: .ci/tools.mk
	CGO_ENABLED=0 GOBIN=$(TOOLS) go install $(tool.$*)
	touch $@
