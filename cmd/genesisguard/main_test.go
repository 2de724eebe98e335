package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

// TestScripts runs the built binary as the files in testdata say.
func TestScripts(t *testing.T) {
	testkit.Program(t, "git")
	testscript.Run(t, testscript.Params{
		Dir: "testdata", WorkdirRoot: testkit.Dir(t), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(guardtest.Binary(t))+":"+os.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// use DIR points the clients at what `init DIR` wrote.
			"use": func(ts *testscript.TestScript, _ bool, args []string) {
				for _, export := range regexp.MustCompile(`export (\w+)='(.*)'`).FindAllStringSubmatch(ts.ReadFile(args[0]+"/agent.env")+ts.ReadFile(args[0]+"/admin.env"), -1) {
					ts.Setenv(export[1], export[2])
				}
			},
			// exits CODE ARG... runs the binary and expects that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("genesisguard", args[1:]...); guardtest.Reason(err) != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
			// capture NAME stdout|stderr|FILE PATTERN sets a variable to the pattern's group.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				match := regexp.MustCompile(args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
				if match == nil {
					ts.Fatalf("no match for %s", args[2])
				}
				ts.Setenv(args[0], match[1])
			},
		},
	})
}
