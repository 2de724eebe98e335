package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// reportEvery is the least time between two batches of violations. Repeats within it become a count.
const reportEvery = time.Second

// Run starts the agent, unless a probe got through, and returns when it and all that it started have ended.
// Until then the launcher's signals go to the agent.
func (c *Confinement) Run() (syscall.WaitStatus, error) {
	for _, p := range c.Probes {
		if !p.Blocked {
			return 0, fmt.Errorf("the agent was not started, because it could %s; `genesisguard doctor` with the same flags says more", p.Attempt)
		}
	}
	if len(c.options.Argv) == 0 {
		return 0, errors.New("there is no program to run")
	}
	signals, ended := make(chan os.Signal, 16), make(chan struct{})
	catch(signals)
	defer signal.Stop(signals)
	var failed ending
	_ = json.NewEncoder(c.entrant).Encode(true)
	if json.NewDecoder(c.entrant).Decode(&failed) == nil { // an exec closes the socket
		return 0, errors.New(failed.Failure)
	}
	var helpers sync.WaitGroup
	helpers.Go(func() { c.relay(signals, ended) })
	helpers.Go(func() { c.report(ended) })
	defer helpers.Wait()
	defer close(ended)
	return c.wait()
}

func (c *Confinement) relay(signals <-chan os.Signal, ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			return
		case s := <-signals:
			if !fromKeyboard(s) || !c.inForeground() { // else the terminal has sent it to the agent too
				_ = json.NewEncoder(c.keeper).Encode(s)
			}
		}
	}
}

func (c *Confinement) inForeground() bool {
	if c.terminal == nil {
		return false
	}
	group, err := unix.IoctlGetUint32(int(c.terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// report keeps a batch until it is delivered. Meanwhile the sandbox goes on counting, in bounded memory.
func (c *Confinement) report(ended <-chan struct{}) {
	var batch []sandbox.Violation
	deliver := func() {
		if batch == nil {
			batch = c.violations()
		}
		if batch != nil && c.options.Report(batch) == nil {
			batch = nil
		}
	}
	for {
		select {
		case <-ended:
			deliver()
			batch = nil
			deliver()
			return
		case <-c.violated:
		}
		retried := batch != nil
		if deliver(); retried || batch != nil {
			select {
			case c.violated <- struct{}{}:
			default:
			}
		}
		select {
		case <-ended:
		case <-time.After(reportEvery):
		}
	}
}

// violations has a better hint than the sandbox's for a program that the rules name.
func (c *Confinement) violations() []sandbox.Violation {
	all := c.box.Violations()
	for i, v := range all {
		name := filepath.Base(v.Target)
		if shims := c.options.Shims; v.Kind == "exec" && slices.Contains(shims.Programs, shims.programFor(name)) {
			all[i].Hint = "call it as plain " + name + ", and the guard will judge it"
			if name == "sh" { // libraries call it by its path, and an agent cannot change that
				all[i].Hint += "; if it is the agent's shell, use --runtime sh"
			}
		}
	}
	return all
}
