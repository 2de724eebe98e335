package rule

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

func (l *loader) sandbox(r *Rule, d *draft) (Sandbox, error) {
	kind, reach := d.Sandbox.kind, d.Sandbox.reach
	if isSet(kind) {
		if !slices.Contains([]string{SandboxStrict, SandboxOpen, SandboxNone}, kind.Value) {
			return Sandbox{}, kind.At.Errorf("use open, none, or a map such as {network: true}")
		}
		return Sandbox{Kind: kind.Value}, nil
	}
	box := Sandbox{Kind: SandboxStrict}
	if reach == nil {
		return box, nil
	}
	box.Network, box.UnixSockets = reach.Network.all.Value, reach.UnixSockets.Value
	for _, host := range reach.Network.list {
		if !isHost(host.Value) {
			return box, host.At.Errorf("%s is not a host; write a name or an address, with an optional :port and no scheme or path", shown(host.Value))
		}
		box.Hosts = append(box.Hosts, strings.ToLower(host.Value))
	}
	var err error
	if box.Read, err = l.roots(reach.Read, d); err != nil {
		return box, err
	}
	if box.Write, err = l.roots(reach.Write, d); err != nil {
		return box, err
	}
	if reach.Exec.list != nil || isSet(reach.Exec.all) && !reach.Exec.all.Value {
		box.Exec, err = l.programs(reach.Exec.list, r)
	}
	return box, err
}

func isHost(text string) bool {
	if _, err := netip.ParseAddrPort(text); err == nil {
		return true
	}
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	host, port, hasPort := strings.Cut(text, ":")
	n, err := strconv.ParseUint(port, 10, 16)
	return isName(strings.TrimPrefix(host, "*."), "._-") && (!hasPort || err == nil && n > 0)
}

// roots resolves `read` or `write`. A pack names the places that systems may have, so its missing ones are left out.
func (l *loader) roots(names []located[string], d *draft) ([]string, error) {
	var roots []string
	for _, name := range names {
		at, err := l.root(name, l.workspace, d.Workspace)
		if inPack(name.At) && !at.exists {
			continue
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, at.target)
	}
	return roots, nil
}

// root resolves a path that grants access. The agent writes its workspace, so a link there must not choose the root.
func (l *loader) root(name located[string], workspaces ...located[string]) (place, error) {
	if name.Value == "" || strings.HasPrefix(name.Value, "~") {
		return place{}, name.At.Errorf("give an absolute path, or one relative to this file; ~ is not expanded")
	}
	written := l.absolute(name)
	at, err := resolve(l.set.files, "/", written)
	if err != nil {
		return place{}, name.At.Errorf("cannot follow %s: %w", shown(written), err)
	}
	for _, workspace := range workspaces {
		if workspace.Value == "" || workspace == name {
			continue
		}
		real, err := resolve(l.set.files, "/", l.absolute(workspace))
		within := beneath(path.Clean(l.absolute(workspace)), path.Clean(written)) || beneath(real.target, path.Clean(written))
		if err == nil && within && !beneath(real.target, at.target) {
			return place{}, name.At.Errorf("a link in the workspace leads this to %s; remove the link, or name that path if you mean it", shown(at.target))
		}
	}
	return at, nil
}

// programs resolves `exec`. A pack's relative paths begin at its program's directory, where helpers are installed.
func (l *loader) programs(names []located[string], r *Rule) ([]string, error) {
	programs := []string{}
	for _, name := range names {
		dir := l.absolute(located[string]{Value: ".", At: name.At})
		if inPack(name.At) {
			dir = path.Dir(r.Executable)
		}
		_, executable := findProgram(l.set.files, dir, name.Value)
		if executable == "" && !inPack(name.At) {
			return nil, name.At.Errorf("%s is neither on the guard's PATH nor an executable file; install it, or remove it here", shown(name.Value))
		}
		if executable != "" && !slices.Contains(programs, executable) {
			programs = append(programs, executable)
		}
	}
	return programs, nil
}
