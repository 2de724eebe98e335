//go:build mesh

package meshtcp_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// program is one of the two implementations of start, request and verify.
type program []string

func programs(t *testing.T) (theirs, ours program) {
	mesh := os.Getenv("GENESISGUARD_TEST_MESH")
	if mesh == "" {
		testkit.Missing(t, "GENESISGUARD_TEST_MESH does not name genesis-mesh; run `make check-mesh`")
	}
	return program{mesh, "trust", "guard"}, program{guardtest.Binary(t)}
}

// command splits the line at spaces, and reads ~ as a space within a word.
func (p program) command(site *guardtest.Site, line string) *exec.Cmd {
	cmd := exec.CommandContext(site.T.Context(), p[0], p[1:]...)
	for word := range strings.FieldsSeq(line) {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(word, "~", " "))
	}
	home := testkit.Dir(site.T)
	cmd.Dir, cmd.Env = site.Dir, []string{"PATH=/usr/bin:/bin", "HOME=" + home, "LANG=C.UTF-8"}
	return cmd
}

type ending struct {
	Stdout, Stderr string
	Code           int
}

func (p program) run(site *guardtest.Site, line string) ending {
	var stdout, stderr strings.Builder
	cmd := p.command(site, line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		site.T.Fatal(err)
	}
	return ending{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (p program) must(site *guardtest.Site, line string) {
	site.T.Helper()
	if end := p.run(site, line); end.Code != 0 {
		site.T.Fatalf("%s %s: %+v", p, line, end)
	}
}

// start returns a guard and its port.
func (p program) start(site *guardtest.Site, flags string) (*guardtest.Process, string) {
	site.T.Helper()
	guard := site.Launch(p.command(site, "start "+flags))
	return guard, regexp.MustCompile(`listening on [^:]+:(\d+)`).FindStringSubmatch(guard.Output())[1]
}

const (
	identityFlags = "--guard-sovereign guard-1 --signing-key keys/guard.key "
	trustFlags    = "--agent-key coder=keys/coder.pub --agent-key other=keys/other.pub --operator-key operator=keys/operator.pub " +
		"--token-issuer-key operator=keys/operator.pub "
	allowlistFlags = "--command-allowlist true --command-allowlist false --command-allowlist true~--~... --command-allowlist no-such-program "
	guardFlags     = identityFlags + trustFlags + allowlistFlags + "--decision-dir decisions"
)

var (
	varying = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|(PID +: |127\.0\.0\.1:)\d+`)
	// Either log, and our explanations, which are indented by seven.
	added = regexp.MustCompile(`(?m)^( {7}\S.*|\d{4}-.*\sINFO\s.*)\n`)
)

// comparable drops what differs between two runs, the logs, and what we add on stderr.
func (e ending) comparable() ending {
	return ending{varying.ReplaceAllString(e.Stdout, "$1#"), varying.ReplaceAllString(added.ReplaceAllString(e.Stderr, ""), "$1#"), e.Code}
}
