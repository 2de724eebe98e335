package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitHeld        = 75
	exitTimedOut    = 124
	exitUnreachable = 125
	exitRefused     = 126
	exitSignalled   = 128 // plus the signal's number
)

// exitWith ends the program when all that there is to say has been said.
type exitWith int

func (e exitWith) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report prints a command's error, and returns its exit code.
func report(cmd *cobra.Command, err error) int {
	if code, silent := errors.AsType[exitWith](err); silent || err == nil {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "Error:", safeLines(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused {
		fmt.Fprintf(os.Stderr, "Run `%s --help` for its flags and examples.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

// mustExist makes a path that is not there a mistake in the command line, as Genesis Mesh does.
func mustExist(flag string, paths ...string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && path != "" {
			return usagef("%s: %w", flag, err)
		}
	}
	return nil
}

func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}
