// Package sandboxtest lists the ways out of a sandbox, each with a decoy of its own to try it on.
// A test binary that imports it doubles as the program that makes the attempts.
package sandboxtest
