version: "2"
run:
  allow-parallel-runners: true
  build-tags: [agent, dist, kubernetes, manpages, mesh, sdk]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nolintlint, unconvert, unparam, usestdlibvars]
  exclusions:
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
