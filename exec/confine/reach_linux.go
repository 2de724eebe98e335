package confine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

func (s stage) sandboxFor(o Options, p *programs) (sandbox.Spec, error) {
	for _, path := range slices.Concat(o.Read, p.read, o.Write) {
		if hidden := Holder(o.Hide, path); hidden != "" {
			return sandbox.Spec{}, fmt.Errorf("the agent cannot be given %s, as %s is protected; keep the two apart", path, hidden)
		}
	}
	identity := resolve(o.Shims.Identity)
	hide, err := hideAround(identity, o.Hide)
	if err != nil {
		return sandbox.Spec{}, err
	}
	return sandbox.Spec{
		Kind: sandbox.Strict, ABI: o.ABI, Hosts: o.Hosts, Path: p.searchPath(), NonRoot: o.User != nil && o.User.Uid != 0,
		Read:  slices.Concat(o.Read, p.read, []string{identity}),
		Write: slices.Concat(o.Write, []string{s.home(), s.temp()}, terminals()),
		Exec:  append([]string{s.shims(), filepath.Join(s.shims(), shimBinary)}, p.exec...),
		// An agent that could replace the socket would choose where the launcher connects it.
		// A login shell's profile would take the shims off PATH, and try programs that it may not start.
		Hide: append([]string{o.Shims.Socket, s.decoys(), "/etc/profile"}, hide...),
	}, nil
}

// hideAround leaves the agent its identity, which the guard may well protect from commands.
func hideAround(identity string, protected []string) (hide []string, err error) {
	for _, path := range protected {
		switch target := resolve(path); {
		case slices.Contains([]string{identity, identity + "/agent.key", identity + "/agent.pub"}, target):
		case Holder([]string{identity}, target) != "":
			return nil, fmt.Errorf("the identity %s holds %s, which is protected; give the identity a directory of its own", identity, path)
		default:
			hide = append(hide, path, target) // the sandbox makes its exception for what is spelled as lying beneath
		}
	}
	return slices.Compact(hide), nil
}

// terminals are the agent's own, and not the others of its uid.
func terminals() []string {
	paths := []string{"/dev/tty"}
	for fd := range 3 {
		if path, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)); err == nil && term.IsTerminal(fd) && filepath.Base(path) != "ptmx" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s stage) environment(o Options, p *programs, proxy []string) ([]string, error) {
	safe := []string{"TERM", "COLORTERM", "NO_COLOR", "COLUMNS", "LINES", "LANG", "LANGUAGE", "TZ"}
	if o.User == nil {
		safe = append(safe, "USER", "LOGNAME")
	}
	values := map[string]string{
		"HOME": s.home(), "TMPDIR": s.temp(), "PATH": p.searchPath(),
		"GENESISGUARD_SOCKET": o.Shims.Socket, "GENESISGUARD_IDENTITY": o.Shims.Identity,
	}
	for _, program := range slices.Backward(p.runtime) {
		switch filepath.Base(program) {
		case "bash":
			values["SHELL"] = filepath.Join(s.shims(), "bash")
		case "sh", "dash", "zsh":
			values["SHELL"] = program
		}
	}
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(safe, name) && !strings.HasPrefix(name, "LC_")
	})
	for _, entry := range slices.Concat(kept, proxy, o.Env) {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		if !given || name == "" {
			return nil, fmt.Errorf("--env: %q is not set here; export it, or write NAME=value", name)
		}
		values[name] = value
	}
	values["PATH"] = s.shims() + ":" + values["PATH"]
	var env []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env, nil
}
