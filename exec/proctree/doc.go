// Package proctree reads from /proc which processes descend from which, and ends a process's own descendants.
package proctree
