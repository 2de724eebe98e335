package exec

import (
	"fmt"
	"slices"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

// TestPromisesHoldAtEachLevel repeats other tests in the sandbox of this kernel, and in that of Linux 6.7.
func TestPromisesHoldAtEachLevel(t *testing.T) {
	const older = 4
	level := sandbox.Probe()
	if level.ABI < older || level.Lacks() != nil {
		testkit.Missing(t, "this kernel has Landlock ABI %d and lacks %v", level.ABI, level.Lacks())
	}
	defer func(before sandbox.Spec) { usualSandbox = before }(usualSandbox)
	for _, abi := range slices.Compact([]int{level.ABI, older}) {
		usualSandbox = sandbox.Spec{Kind: sandbox.Strict, ABI: abi}
		for name, test := range map[string]func(*testing.T){
			"time-out": TestTimeoutKillsTheTree, "leftovers": TestNothingOutlivesItsCommand, "stdin": TestStdin,
			"output": TestOutputIsDrainedBeforeTheResult, "signals": TestSignalsReachTheGroup,
			"environment": TestEnvironmentIsBuiltFromEmpty, "cut-off secret": TestSecretCutOffByAKillIsRedacted,
		} {
			t.Run(fmt.Sprintf("abi%d/%s", abi, name), test)
		}
	}
	// These box their own jobs, to compare them with jobs that have no sandbox.
	usualSandbox = sandbox.Spec{Kind: sandbox.None, ABI: older}
	for name, test := range map[string]func(*testing.T){
		"directory": TestDirectory, "git helper": TestGitHelperGetsNoSecretAndNoReach, "lease": TestLeaseArrivesAndIsRedacted,
		"other commands": TestOtherCommandsAreOutOfReach, "own secrets": TestConcurrentCommandsSeeOnlyTheirOwnSecrets,
		"runner": TestCommandCannotSignalItsRunner, "hosts": TestOnlyNamedHostsAreReached,
	} {
		t.Run(fmt.Sprintf("abi%d/%s", older, name), test)
	}
}
