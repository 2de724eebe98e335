// Package notify answers the system calls that a seccomp filter sends to a listener.
//
// The caller can rewrite its memory at any moment. So a handler that must enforce something copies the arguments
// and carries out the call itself; it lets a call go on only where registers or Landlock decide the outcome.
package notify
