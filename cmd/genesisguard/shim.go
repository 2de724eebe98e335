package main

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/confine"
)

// runAsShim is `run` for a process that a confined agent started under a program's name.
func runAsShim() (code int, isShim bool) {
	program, shims, err := confine.AsShim()
	if program == "" {
		return 0, false
	}
	var result *client.Result
	if err == nil {
		r := runner{
			target:  target{socket: shims.Socket, identity: shims.Identity},
			command: client.Command{Argv: append([]string{program}, os.Args[1:]...), Wait: shims.Wait},
		}
		result, err = r.mediate(context.Background())
	}
	if interrupted, was := errors.AsType[exitWith](err); was {
		return endBy(syscall.Signal(interrupted - exitSignalled)), true
	}
	if err == nil && result.ExitCode < 0 {
		return endBy(syscall.Signal(-result.ExitCode)), true
	}
	if refusal, refused := errors.AsType[*client.RefusedError](err); refused {
		result = refusal.Result
	}
	complain(err)
	return exitCodeFor(result, err), true
}

// endBy returns, with the exit code that a shell would give, only if the signal does not end this process.
func endBy(signal syscall.Signal) int {
	confine.Raise(signal)
	return exitSignalled + int(signal)
}
