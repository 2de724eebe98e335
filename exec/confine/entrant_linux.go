package confine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// entry is the launcher's first message to the entrant, which answers with its listener and then with the probes.
// The second message is the word to become the agent.
type entry struct {
	Entrance sandbox.Entrance
	Decoys   decoys
	Identity string
	// Arguments and variables may hold any bytes, which JSON's strings would not keep.
	Argv, Env [][]byte
}

// probed is the entrant's answer.
type probed struct {
	Probes  []Probe
	Failure string
}

// enter returns only if the agent cannot be started.
func enter(orders *json.Decoder, reports *json.Encoder) (syscall.WaitStatus, error) {
	var e entry
	if err := orders.Decode(&e); err != nil {
		return 0, err
	}
	listener, err := e.restrict()
	var rights []byte
	if err == nil {
		rights = unix.UnixRights(listener)
	}
	if sendErr := unix.Sendmsg(launcherFD, []byte(" "), rights, nil, 0); err != nil || sendErr != nil {
		return 0, fmt.Errorf("cannot enter the sandbox: %w", cmp.Or(err, sendErr))
	}
	_ = unix.Close(listener)
	if _, err := os.ReadDir(e.Identity); err != nil {
		return 0, fmt.Errorf("uid %d cannot read its identity (%w); give it that directory with chown", os.Getuid(), err)
	}
	if err := cmp.Or(reports.Encode(probed{Probes: e.Decoys.probe()}), orders.Decode(new(bool))); err != nil {
		return 0, err
	}
	argv := convert[string](e.Argv)
	return 0, fmt.Errorf("uid %d cannot start %s: %w", os.Getuid(), argv[0], syscall.Exec(argv[0], argv, convert[string](e.Env)))
}

// restrict acts on this thread, the only one that outlasts the exec.
func (e entry) restrict() (listener int, err error) {
	// Without CAP_SETPCAP the bounding set stays, but no_new_privs keeps it out of reach.
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; {
		capability++
	}
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]); err != nil {
		return -1, err
	}
	e.Entrance.Ruleset = rulesetFD
	return e.Entrance.Enter()
}

func convert[To, From string | []byte](from []From) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = To(item)
	}
	return to
}
