package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/exec/confine"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

// examination is all that doctor has observed.
type examination struct {
	agent   string
	uid     uint32
	plan    *pb.PlanConfinementResponse
	runtime []string
	kernel  sandbox.Level
	probes  []confine.Probe
	// Why there are no probes, why the guard refuses the identity, and why it takes no report.
	launchErr, authorityErr, reportErr error
}

type grade string

const (
	passed grade = "pass"
	warned grade = "warn"
	failed grade = "fail"
)

type finding struct {
	Name      string `json:"name"`
	Condition int    `json:"condition,omitempty"` // of the five
	Status    grade  `json:"status"`
	Observed  string `json:"observed"`
	Change    string `json:"change,omitempty"`
}

func (e examination) findings() []finding {
	conditions := []finding{
		e.blocked("no-direct-exec", confine.Programs),
		e.blocked("no-direct-credentials", confine.Files, confine.Processes, confine.Network),
		e.authority(), e.logging(),
	}
	weakPoints := []finding{e.kernelSupport(), e.runtimePrograms(), e.openRules(), e.arbitraryCode(), e.sharedUIDs()}
	conditions = append(conditions, e.noBypass(slices.Concat(conditions, weakPoints)))
	for i := range conditions {
		conditions[i].Condition = i + 1
	}
	return append(conditions, weakPoints...)
}

func found(name string, status grade, observed, change string) finding {
	if status == passed {
		change = ""
	}
	return finding{Name: name, Status: status, Observed: observed, Change: change}
}

func (e examination) blocked(name string, areas ...confine.Area) finding {
	if e.launchErr != nil {
		return found(name, failed, "nothing could be probed: "+e.launchErr.Error(), "correct that, and run doctor again")
	}
	var blocked, through []string
	for _, p := range e.probes {
		switch {
		case !slices.Contains(areas, p.Area):
		case p.Blocked:
			blocked = append(blocked, p.Attempt)
		default:
			through = append(through, p.Attempt)
		}
	}
	if through != nil {
		return found(name, failed, "the agent could "+listSome(through), "narrow --read, --write and --runtime, and remove other hard links to protected files")
	}
	return found(name, passed, fmt.Sprintf("%d attempts from inside were blocked: %s", len(blocked), listSome(blocked)), "")
}

func (e examination) authority() finding {
	if e.authorityErr != nil {
		return found("valid-authority", failed, e.authorityErr.Error(), "give the identity a current token and decision with `genesisguard issue`")
	}
	return found("valid-authority", passed, "the guard accepts the identity's token and decision, which each record names", "")
}

func (e examination) logging() finding {
	seen := e.blocked("violations-logged", confine.Reporting)
	switch {
	case seen.Status != passed:
		return seen
	case e.reportErr != nil:
		return found(seen.Name, failed, "the guard takes no report: "+e.reportErr.Error(), "see the guard's own output")
	}
	return found(seen.Name, passed, "the launcher saw the probes' exec and connect, and the guard takes its reports", "")
}

func (e examination) noBypass(others []finding) finding {
	var failures []string
	for _, f := range others {
		if f.Status == failed {
			failures = append(failures, f.Name)
		}
	}
	switch {
	case !e.plan.GetConfinementRequired():
		return found("no-bypass", failed, "the guard also serves agent "+e.agent+" outside a confinement", e.requireConfinement())
	case failures != nil:
		return found("no-bypass", failed, "other checks fail: "+strings.Join(failures, ", "), "correct those")
	}
	return found("no-bypass", passed, "the guard serves agent "+e.agent+" only under confinement, and no check fails", "")
}

func (e examination) requireConfinement() string {
	return "set `confined: true` for agent " + e.agent + ", and run `genesisguard reload`"
}

func (e examination) kernelSupport() finding {
	if lacks := e.kernel.Lacks(); lacks != nil {
		return found("kernel", failed, strings.Join(lacks, "; "), "use Linux 6.2 or later, with Landlock and seccomp")
	}
	return found("kernel", passed, fmt.Sprintf("Landlock ABI %d, and seccomp with a listener", e.kernel.ABI), "")
}

func (e examination) runtimePrograms() finding {
	ruled := slices.DeleteFunc(slices.Clone(e.runtime), func(program string) bool {
		return !slices.ContainsFunc(e.plan.GetPrograms(), func(named string) bool { return filepath.Base(named) == filepath.Base(program) })
	})
	switch {
	case len(ruled) > 0:
		return found("runtime-programs", failed, "the rules for "+listSome(ruled)+" would never be asked", "take that out of --runtime, or drop its rules")
	case len(e.runtime) > 0:
		return found("runtime-programs", warned, "these run confined, but with no rule and no record: "+listSome(e.runtime), "keep --runtime to the agent's shell")
	}
	return found("runtime-programs", passed, "there are none", "")
}

// unlessConfined grades what is harmless to an agent that cannot call from outside.
func (e examination) unlessConfined() grade {
	if e.plan.GetConfinementRequired() {
		return warned
	}
	return failed
}

func (e examination) openRules() finding {
	if open := e.plan.GetOpenRules(); len(open) > 0 {
		return found("open-rules", e.unlessConfined(), "only an unconfined agent can use these, and they reach all that its uid can: "+listSome(open),
			"write them as rules with the default sandbox")
	}
	return found("open-rules", passed, "every rule has the default sandbox", "")
}

func (e examination) arbitraryCode() finding {
	code, network := e.plan.GetArbitraryCodeRules(), e.plan.GetNetworkRules()
	both := slices.DeleteFunc(slices.Clone(code), func(name string) bool { return !slices.Contains(network, name) })
	const narrow = "give them a list of hosts in place of network: true, and no unix_sockets"
	switch {
	case len(both) > 0:
		return found("arbitrary-code", failed, "these run the agent's code with any address or socket: "+listSome(both), narrow)
	case len(network) > 0:
		return found("arbitrary-code", warned, "these reach any address or socket, and so does any code that they load: "+listSome(network), narrow)
	case len(code) > 0:
		return found("arbitrary-code", warned, "these run the agent's code in their sandbox: "+listSome(code), "name a fixed program where you can")
	}
	return found("arbitrary-code", passed, "no rule hands an interpreter the agent's words, or runs a program that it can write", "")
}

func (e examination) sharedUIDs() finding {
	others := e.plan.GetSharesUidWith()
	if e.uid == e.plan.GetGuardUid() {
		others = append([]string{"the guard"}, others...)
	}
	if len(others) > 0 {
		return found("shared-uids", e.unlessConfined(), fmt.Sprintf("only confinement parts the agent from the others of uid %d: %s", e.uid, listSome(others)),
			"give the agent a `uid` of its own, or at least `confined: true`")
	}
	return found("shared-uids", passed, fmt.Sprintf("uid %d is the agent's alone", e.uid), "")
}

func listSome(items []string) string {
	const most = 5
	if len(items) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
