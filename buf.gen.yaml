# `make generate` installs the pinned plugins and puts them on PATH.
version: v2
plugins:
  - local: protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: gen/go
    opt: paths=source_relative
  - local: [.build/python-generator/bin/python, client/python/protoc_plugin.py]
    out: gen/python
    strategy: all
  - local: client/typescript/node_modules/.bin/protoc-gen-es
    out: gen/typescript
    opt: [target=ts, import_extension=js]
