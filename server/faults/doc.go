// Package faults has only tests: of a real guard under crashes, full disks, bad clients and long runs.
// `make soak` runs them at length.
package faults
