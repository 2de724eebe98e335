# Building and testing Go. Copy this beside guard.yaml, correct it, and add there:
#
#   include: [./go.yaml]
#
# Tests are the agent's own code. They get what the sandbox gives, so give it no network and no secret.
workspace: /srv/work

env:
  GOCACHE: /var/cache/agent/go-build   # HOME is new for each command, so without this every build is cold
  GOMODCACHE: /var/cache/agent/go-mod  # fill it beforehand with `go mod download`
  GOPROXY: "off"
  GOTOOLCHAIN: local
  CGO_ENABLED: "0"

defaults:
  capability: go
  consequence: reversible
  timeout: 10m
  sandbox:
    read: [/usr/local/go, /var/cache/agent/go-mod]   # the first is `go env GOROOT`
    write: [/var/cache/agent/go-build]
  args:
    packages: {pattern: '\.(/\w[\w.-]*)*(/\.\.\.|/)?', description: "., ./DIR or ./..."}

rules:
  - name: go-test
    command: go test {packages}...
    options: [-v, -short, -cover, -failfast, "-run {tests}", "-count {count}"]
    args:
      tests: {text: true}
      count: {range: [1, 100]}
    examples:
      allow: [go test ./..., go test -v -run TestParse ./parser]
      refuse: [go test -exec ./wrapper ./..., go test ../other]
  - name: go-check
    command: go {check} {packages}...
    args:
      check: {one_of: [build, vet, fmt, list]}
