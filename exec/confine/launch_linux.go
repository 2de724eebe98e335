package confine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/rmtree"
	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// Confinement is a sandbox with one process inside, which waits to become the agent.
type Confinement struct {
	Probes []Probe

	options         Options
	stage           stage
	box             *sandbox.Box
	violated        chan struct{}
	terminal        *os.File // the launcher's controlling one, if it has one
	keeper, entrant *os.File
	keeperPID       int
}

// Start makes the calling process a launcher. It should have no other children: if the keeper is killed, the
// launcher kills all that is below itself.
func Start(o Options) (_ *Confinement, err error) {
	p, err := findPrograms(o.Argv, o.Runtime)
	if err != nil {
		return nil, err
	}
	c := &Confinement{options: o, violated: make(chan struct{}, 1)}
	if c.stage, err = newStage(o); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	if err := c.stage.furnish(o, p); err != nil {
		return nil, fmt.Errorf("cannot make the shims: %w", err)
	}
	spec, err := c.stage.sandboxFor(o, p)
	if err != nil {
		return nil, err
	}
	agent := sandbox.Agent{GuardSocket: o.Shims.Socket, BeforeGuardConnect: func() error { return o.Report(nil) }, Violated: c.violated}
	if c.box, err = sandbox.PrepareAgent(spec, agent); err != nil {
		return nil, err
	}
	defer c.box.Close()
	env, err := c.stage.environment(o, p, c.box.Env())
	if err != nil {
		return nil, err
	}
	targets, closeDecoys, err := c.stage.openDecoys(o)
	defer closeDecoys()
	if err != nil {
		return nil, fmt.Errorf("cannot make the probes' decoys: %w", err)
	}
	if err := c.startKeeper(); err != nil {
		return nil, fmt.Errorf("cannot start the agent's keeper: %w", err)
	}
	return c, c.probe(entry{c.box.Entrance(), targets, o.Shims.Identity, convert[[]byte](p.argv), convert[[]byte](env)})
}

func (c *Confinement) startKeeper() error {
	var theirs [2]int
	for i, ours := range []**os.File{&c.keeper, &c.entrant} {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(pair[1])
		*ours, theirs[i] = os.NewFile(uintptr(pair[0]), "confinement"), pair[1]
	}
	err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	if err != nil {
		return err
	}
	c.keeperPID, err = syscall.ForkExec("/proc/self/exe", []string{keeperName}, &syscall.ProcAttr{Files: []uintptr{
		0, 1, 2, launcherFD: uintptr(theirs[0]), rulesetFD: uintptr(c.box.Entrance().Ruleset), entrantFD: uintptr(theirs[1]),
	}})
	if err != nil {
		return err
	}
	c.terminal, _ = os.Open("/dev/tty")
	return json.NewEncoder(c.keeper).Encode(charge{c.stage, c.options.User, c.terminal != nil})
}

// probe has the entrant enter the sandbox and try the ways out, while this process answers its calls.
func (c *Confinement) probe(e entry) error {
	_ = json.NewEncoder(c.entrant).Encode(e) // if the entrant is gone, the keeper says why
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, _ := unix.Recvmsg(int(c.entrant.Fd()), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	if messages, _ := unix.ParseSocketControlMessage(rights[:size]); len(messages) == 1 {
		if listener, _ := unix.ParseUnixRights(&messages[0]); len(listener) == 1 {
			c.box.Supervise(listener[0], c.keeperPID)
		}
	}
	var answer probed
	if json.NewDecoder(c.entrant).Decode(&answer) != nil {
		c.entrant.Close()
		_, err := c.wait()
		return fmt.Errorf("cannot start the agent's process: %w", cmp.Or(err, errors.New("it was killed")))
	}
	if answer.Failure != "" {
		return errors.New(answer.Failure)
	}
	c.Probes = answer.Probes
	seen := c.box.Violations() // the probes', not the agent's
	for _, kind := range []string{"exec", "connect"} {
		found := slices.ContainsFunc(seen, func(v sandbox.Violation) bool { return v.Kind == kind })
		c.Probes = append(c.Probes, Probe{Reporting, "try " + kind + " unseen", found})
	}
	return nil
}

// wait returns the agent's status, once nothing is left of the confinement.
func (c *Confinement) wait() (syscall.WaitStatus, error) {
	var end ending
	err := json.NewDecoder(c.keeper).Decode(&end)
	_, _ = unix.Wait4(c.keeperPID, nil, 0, nil)
	c.keeperPID = 0
	switch {
	case err != nil:
		proctree.KillDescendants(func(int, unix.WaitStatus) {})
		return 0, errors.New("the agent's keeper was killed, so the agent was too")
	case end.Failure != "":
		return 0, errors.New(end.Failure)
	}
	return end.Status, nil
}

// Close ends whatever is inside, and removes the shims and the agent's temporary files.
func (c *Confinement) Close() {
	if c.keeperPID > 0 {
		_ = unix.Shutdown(int(c.keeper.Fd()), unix.SHUT_WR)
		_, _ = c.wait()
	}
	for _, file := range []*os.File{c.keeper, c.entrant, c.terminal} {
		file.Close()
	}
	_ = rmtree.Remove(string(c.stage))
}
