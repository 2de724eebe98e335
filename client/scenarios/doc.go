// Package scenarios holds what every SDK must do, as data in scenarios.yaml, and the tests that play it against a
// real guard. The Go SDK is tested by `go test`. `make check-sdk` adds the others, from their built packages.
package scenarios
