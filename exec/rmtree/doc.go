// Package rmtree removes a directory that an untrusted program has filled.
package rmtree
