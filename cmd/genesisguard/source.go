package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/server/config"
)

// sourceFor is a configuration file with the defaults that follow XDG.
func sourceFor(file string, flags config.Flags) config.Source {
	source := config.Source{File: file, Flags: flags}
	source.DefaultSocket, _ = filepath.Abs(client.DefaultSocket())
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		source.DefaultStateHome = filepath.Join(state, "genesisguard")
	} else if home, err := os.UserHomeDir(); err == nil {
		source.DefaultStateHome = filepath.Join(home, ".local/state/genesisguard")
	}
	return source
}

// guardFlags describe a guard, alone or on top of a configuration file.
type guardFlags struct {
	config.Flags
	file string
	port int
}

func (g *guardFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&g.file, "config", "", "the configuration `file`; other flags replace or add to what it says")
	flags.StringVar(&g.Guard, "guard-sovereign", "", "the guard's `id`")
	flags.StringVar(&g.SigningKey, "signing-key", "", "`file` with the guard's private key")
	flags.StringArrayVar(&g.Allowlist, "command-allowlist", nil, "a whole command `line` to admit; a final ... admits any tail (repeatable)")
	flags.StringArrayVar(&g.AgentKeys, "agent-key", nil, "an agent's public key, as `ID=KEY-OR-PATH` (repeatable)")
	flags.StringArrayVar(&g.OperatorKeys, "operator-key", nil, "a public key that signs decisions, as `ID=KEY-OR-PATH` (repeatable)")
	flags.StringArrayVar(&g.TokenIssuerKeys, "token-issuer-key", nil, "a public key that signs tokens, as `ID=KEY-OR-PATH` (repeatable)")
	flags.StringArrayVar(&g.Decisions, "decision", nil, "`file` with a decision to honour, instead of those that requests carry (repeatable)")
	flags.StringVar(&g.DecisionDir, "decision-dir", "", "`directory` of such files")
	flags.StringVar(&g.Host, "host", "", "loopback `address` of the JSON protocol (default 127.0.0.1)")
	flags.IntVar(&g.port, "port", 0, "`port` of the JSON protocol; 0 is any that is free")
	flags.StringVar(&g.Socket, "socket", "", "`path` of the socket (default $XDG_RUNTIME_DIR/genesisguard/guard.sock)")
	flags.StringVar(&g.StateDir, "state-dir", "", "`directory` of the state (default $XDG_STATE_HOME/genesisguard/guard-ID)")
	flags.StringVar(&g.AdminTokenFile, "admin-token-file", "", "`file` with the bearer of an admin named admin")
	flags.UintSliceVar(&g.AllowUIDs, "allow-uid", nil, "another `uid` that may use the socket (repeatable)")
	flags.StringSliceVar(&g.PassEnv, "pass-env", nil, "`name` of a variable of the guard's that requests may ask for (repeatable)")
	flags.StringArrayVar(&g.Protect, "protect", nil, "a `path` that no command may reach (repeatable)")
	flags.BoolVar(&g.NoSandbox, "no-sandbox", false, "run every command with no sandbox, for kernels without Landlock")
}

func (g *guardFlags) source(cmd *cobra.Command) (config.Source, error) {
	if g.file == "" && (g.Guard == "" || g.SigningKey == "" || len(g.Allowlist) == 0) {
		return config.Source{}, usagef("give --config FILE, or all of --guard-sovereign, --signing-key and --command-allowlist")
	}
	for flag, paths := range map[string][]string{"--signing-key": {g.SigningKey}, "--decision": g.Decisions, "--decision-dir": {g.DecisionDir}} {
		if err := mustExist(flag, paths...); err != nil {
			return config.Source{}, err
		}
	}
	for _, path := range g.Decisions {
		if isDir(path) {
			return config.Source{}, usagef("--decision takes a file; for the directory %s, use --decision-dir", path)
		}
	}
	if g.DecisionDir != "" && !isDir(g.DecisionDir) {
		return config.Source{}, usagef("--decision-dir takes a directory; for the file %s, use --decision", g.DecisionDir)
	}
	if g.file == "" || cmd.Flags().Changed("port") {
		g.Port = &g.port
	}
	return sourceFor(g.file, g.Flags), nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
