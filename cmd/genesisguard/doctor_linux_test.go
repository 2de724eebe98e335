package main

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/confine"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func failedChecks(t *testing.T, findings []finding) string {
	var names []string
	for _, f := range findings {
		if f.Status == failed {
			names = append(names, f.Name)
		}
		if f.Observed == "" || (f.Change == "") != (f.Status == passed) {
			t.Errorf("%+v does not say what was observed and what to change", f)
		}
	}
	return strings.Join(names, " ")
}

func TestDoctorFindsRealFaults(t *testing.T) {
	const code = `rules: [{name: code, command: "sh -c {code}", args: {code: {text: true}}, capability: run, consequence: reversible, sandbox: {network: true}}]`
	for name, c := range map[string]struct {
		yaml   string
		spoil  func(*guardtest.Site) []string
		failed string
	}{
		"none":         {yaml: confinedCoder + "allowlist: ['true']", spoil: func(*guardtest.Site) []string { return []string{"--runtime", "sh", "--", "sh"} }},
		"not required": {yaml: "allowlist: ['true']", failed: "no-bypass open-rules shared-uids"},
		"code":         {yaml: confinedCoder + code, failed: "no-bypass arbitrary-code"},
		"runtime": {confinedCoder + "include: [files]", func(*guardtest.Site) []string {
			return []string{"--runtime", "cat"}
		}, "no-bypass runtime-programs"},
		"expired": {confinedCoder + "include: [files]", func(s *guardtest.Site) []string {
			s.Issue("coder", func(token *signed.Token, _ *signed.Decision) {
				token.ExpiresAt = signed.At(time.Now().Add(-time.Minute))
			})
			return nil
		}, "valid-authority no-bypass"},
		"linked key": {confinedCoder + "include: [files]", func(s *guardtest.Site) []string {
			guardtest.Must(s.T, os.Link(s.Path("keys/guard.key"), s.Path("twin")))
			return []string{"--read", s.Path("twin")}
		}, "no-direct-credentials no-bypass"},
		"any program": {confinedCoder + "include: [files]", func(*guardtest.Site) []string {
			return []string{"--runtime", os.TempDir() + "/"}
		}, "no-direct-exec violations-logged no-bypass"},
	} {
		t.Run(name, func(t *testing.T) {
			s := confinable(t, "")
			s.Configure(c.yaml)
			s.Start()
			var flags []string
			if c.spoil != nil {
				flags = c.spoil(s)
			}
			exit, output := guardtest.Outcome(s.Command(append([]string{"doctor", "--json"}, flags...)...))
			var report struct {
				Enforced bool
				Checks   []finding
			}
			if err := json.Unmarshal([]byte(output), &report); err != nil || len(report.Checks) != 10 {
				t.Fatalf("%v: %s", err, output)
			}
			if got := failedChecks(t, report.Checks); got != c.failed || report.Enforced != (got == "") || (exit == 0) != report.Enforced {
				t.Errorf("exit %d, failed %q, want %q: %s", exit, got, c.failed, output)
			}
			wantOutcome(t, s.Command(append([]string{"doctor"}, flags...)...), exit, "] 1. no-direct-exec", "Observed:")
		})
	}
}

// These cannot be brought about on a sound machine.
func TestDoctorFailsWhatItCannotShow(t *testing.T) {
	for want, spoil := range map[string]func(*examination){
		"":                            func(*examination) {},
		"no-bypass kernel":            func(e *examination) { e.kernel.ABI = 2 },
		"violations-logged no-bypass": func(e *examination) { e.reportErr = errors.New("the disk is full") },
		"no-direct-exec no-direct-credentials violations-logged no-bypass": func(e *examination) { e.launchErr = confine.ErrNotLinux },
	} {
		e := examination{uid: 1001, kernel: sandbox.Level{ABI: 6}, plan: &pb.PlanConfinementResponse{ConfinementRequired: true}}
		spoil(&e)
		findings := e.findings()
		if got := failedChecks(t, findings); got != want || slices.ContainsFunc(findings, func(f finding) bool { return f.Status == warned }) {
			t.Errorf("failed %q, want %q: %+v", got, want, findings)
		}
	}
}
