package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// runner is one `run`.
type runner struct {
	target
	command                 client.Command
	asJSON                  bool
	receiptFile, recordFile string
	stdout, stderr          outlet
}

func runCommand() *cobra.Command {
	var r runner
	cmd := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a command through the guard",
		Long: `Run a command through the guard, with its output streamed. It exits as the command did, or with 75 if the
command is held for a person, 124 if it timed out, 125 if the guard is unreachable, and 126 if it is refused.
Standard input is passed on if it is a pipe or a file and the command's rule takes any.`,
		Example: `  genesisguard run -- git status --short
  genesisguard run --wait 10m -- rm -r build
  genesisguard run --json -- ls`,
		Args: needsArgv, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.command.Argv = args
			return exitWith(r.run(cmd.Context()))
		},
	}
	r.flags(cmd)
	commandFlags(cmd, &r.command)
	flags := cmd.Flags()
	flags.DurationVar(&r.command.Wait, "wait", 0, "how long to wait for an admin if the command is held")
	flags.StringVar(&r.command.RequestID, "request-id", "", "an `id` under which the command runs at most once (default a new one)")
	flags.StringVar(&r.receiptFile, "receipt", "", "save the receipt in this `file`")
	flags.StringVar(&r.recordFile, "record", "", "save the execution record in this `file`")
	flags.StringArrayVar(&r.guardKeys, "guard-key", nil, "accept only evidence signed with this `key` (repeatable; default the guard's own)")
	jsonFlag(cmd, &r.asJSON)
	return cmd
}

func needsArgv(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("there is no command; put it after --")
	}
	return nil
}

// commandFlags are those that bear on a verdict.
func commandFlags(cmd *cobra.Command, command *client.Command) {
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&command.Dir, "dir", "C", "", "the `directory` to run in (default this one)")
	flags.StringVar(&command.Capability, "capability", "", "the `capability` to use (default the rule's)")
	flags.StringSliceVar(&command.EnvNames, "allow-env", nil, "`name` of a variable of the guard's to pass on (repeatable)")
	flags.StringVar(&command.Consequence, "consequence", "", "raise the command's consequence to recoverable or irreversible")
}

// run returns the exit code.
func (r *runner) run(ctx context.Context) int {
	result, err := r.mediate(ctx)
	if refusal, refused := errors.AsType[*client.RefusedError](err); refused {
		result = refusal.Result
	}
	if interrupted, was := errors.AsType[exitWith](err); was {
		return int(interrupted)
	}
	code := exitCodeFor(result, err)
	failure := cmp.Or(r.saveEvidence(result), r.stdout.failure, r.stderr.failure)
	if r.asJSON && code != exitUnreachable || r.asJSON && err == nil {
		failure, err = cmp.Or(failure, printJSON(runObject(result, err))), nil
	} else if result != nil && result.Replayed && (result.StdoutTruncated || result.StderrTruncated) {
		complain(errors.New("this is the stored result of an earlier run, and not all of its output was kept"))
	}
	complain(err)
	if complain(failure); failure != nil {
		return cmp.Or(code, exitUnreachable)
	}
	return code
}

func complain(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "genesisguard:", quote.Text(err.Error()))
	}
}

func (r *runner) mediate(ctx context.Context) (*client.Result, error) {
	for _, path := range []string{r.receiptFile, r.recordFile} {
		if path != "" {
			if err := checkWritable(path); err != nil {
				return nil, err
			}
		}
	}
	guard, err := r.dialAgent()
	if err != nil {
		return nil, err
	}
	defer guard.Close()
	command := r.command
	if !r.asJSON {
		r.stdout.file, r.stderr.file = os.Stdout, os.Stderr
		command.Stdout, command.Stderr = &r.stdout, &r.stderr
	}
	// A terminal or /dev/null is not input: programs such as rg behave otherwise when they are given a pipe.
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&(fs.ModeDevice|fs.ModeDir) == 0 {
		command.Stdin = os.Stdin
	}
	command.OnHold = func(held *client.HeldError) {
		fmt.Fprintf(os.Stderr, "genesisguard: held as %s; waiting up to %v for an admin\n", quote.Word(held.HoldID), command.Wait)
	}
	ctx, command.Signals, command.OnStart = relaySignals(ctx)
	return guard.Run(ctx, command)
}

// relaySignals passes signals to the command once it has started. Until then, one ends the wait.
func relaySignals(parent context.Context) (ctx context.Context, signals <-chan os.Signal, onStart func()) {
	ctx, cancel := context.WithCancelCause(parent)
	caught, relayed := make(chan os.Signal, 8), make(chan os.Signal, 8)
	var started atomic.Bool
	signal.Ignore(syscall.SIGPIPE) // it is the command that must meet the closed pipe
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(caught, s)
		}
	}
	go func() {
		for s := range caught {
			if !started.Load() {
				cancel(exitWith(exitSignalled + int(s.(syscall.Signal))))
				return
			}
			relayed <- s
		}
	}()
	return ctx, relayed, func() { started.Store(true) }
}

func exitCodeFor(result *client.Result, err error) int {
	_, held := errors.AsType[*client.HeldError](err)
	_, refused := errors.AsType[*client.RefusedError](err)
	switch {
	case held:
		return exitHeld
	case refused && result != nil && result.Record.Outcome == signed.OutcomeTimedOut:
		return exitTimedOut
	case refused:
		return exitRefused
	case err != nil:
		return exitUnreachable
	case result.ExitCode < 0:
		return exitSignalled - result.ExitCode
	}
	return result.ExitCode
}
