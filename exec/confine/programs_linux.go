package confine

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

const systemPath = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

// programs is all that an agent may start itself, and what that needs.
type programs struct {
	argv    []string // the first is a full path
	runtime []string
	exec    []string
	read    []string
	dirs    []string // for PATH
}

func findPrograms(argv, runtime []string) (*programs, error) {
	p := &programs{}
	if len(argv) > 0 {
		_, command, err := p.add(argv[0])
		if err != nil {
			return nil, err
		}
		p.argv = append(command, argv[1:]...)
		p.addScript()
		if filepath.Base(p.argv[0]) == "bash" {
			p.argv = slices.Insert(p.argv, 1, noProfile)
		}
	}
	for _, name := range runtime {
		if info, err := os.Stat(name); err == nil && info.IsDir() && strings.Contains(name, "/") {
			dir, _ := filepath.Abs(name)
			p.exec, p.dirs = append(p.exec, dir), append(p.dirs, dir)
			continue
		}
		path, _, err := p.add(name)
		if err != nil {
			return nil, fmt.Errorf("--runtime: %w", err)
		}
		p.runtime = append(p.runtime, path)
	}
	return p, nil
}

// add allows a program with its interpreters, and returns the command that starts it. That names the interpreter
// of an "env" script, since inside, env might find a shim of the same name.
func (p *programs) add(name string) (path string, command []string, err error) {
	if path, err = find(name); err != nil {
		return "", nil, err
	}
	command = []string{path}
	if words := envShebang(path); words != nil {
		if words[0], err = find(words[0]); err != nil {
			return "", nil, fmt.Errorf("%s needs an interpreter: %w", path, err)
		}
		command = append(words, path)
	}
	p.dirs = append(p.dirs, filepath.Dir(command[0]))
	chain, err := sandbox.Chain(path, p.searchPath())
	if err != nil {
		return "", nil, err
	}
	p.exec = append(p.exec, chain...)
	for _, link := range chain {
		p.read = append(p.read, installation(link)...)
	}
	return path, command, nil
}

// optionsWithValue are the usual ones that stand before a script.
var optionsWithValue = map[string][]string{
	"python": {"-W", "-X"}, "node": {"-r", "--require", "--import", "--loader", "-C", "--conditions"}, "bash": {"-o", "-O"},
}

// addScript lets an interpreter read the script that it is started with.
func (p *programs) addScript() {
	interpreters := []string{"python", "pypy", "node", "deno", "bun", "ruby", "perl", "bash", "sh", "dash", "zsh"}
	name, args := strings.TrimRight(filepath.Base(p.argv[0]), "0123456789."), p.argv[1:]
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if len(args) > 1 && slices.Contains(optionsWithValue[name], args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || !slices.Contains(interpreters, name) {
		return
	}
	script, _ := filepath.Abs(args[0])
	if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() {
		p.read = append(append(p.read, script), installation(script)...)
	}
}

// searchPath has the system's directories too, so that trying a program there is a violation with a hint.
func (p *programs) searchPath() string {
	system := filepath.SplitList(systemPath)
	var dirs []string
	for _, dir := range p.dirs {
		if !slices.Contains(system, dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(append(dirs, system...), ":")
}

// find looks a program up as the launcher's shell would. It sees through pyenv's shims, which start many others.
func find(name string) (string, error) {
	if strings.Contains(name, "/") {
		path, _ := filepath.Abs(name)
		return sandbox.LookPath(path, "")
	}
	path, err := sandbox.LookPath(name, "")
	root := filepath.Dir(filepath.Dir(path))
	if err != nil || path != filepath.Join(root, "shims", name) || !exists(root, "versions") {
		return path, err
	}
	// Not the launcher's PATH, which may lead into a workspace.
	pyenv, err := sandbox.LookPath("pyenv", root+"/bin:"+systemPath)
	if err != nil {
		return "", fmt.Errorf("%s is a version manager's shim; give the path of the program that it stands for", path)
	}
	which := exec.Command(pyenv, "which", name)
	which.Env = []string{"PATH=" + systemPath, "PYENV_ROOT=" + root, "PYENV_VERSION=" + os.Getenv("PYENV_VERSION")}
	answer, err := which.Output()
	if err != nil {
		return "", fmt.Errorf("`pyenv which %s` fails (%w); select a version that has it", name, err)
	}
	return sandbox.LookPath(strings.TrimSpace(string(answer)), "")
}

// envShebang returns the command in a first line of the form "#!/usr/bin/env [-S] NAME [OPTIONS]".
func envShebang(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	const longestShebang = 256
	line, _ := bufio.NewReader(io.LimitReader(file, longestShebang)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "-S" })
	if !isScript || len(words) < 2 || filepath.Base(words[0]) != "env" ||
		words[1][0] == '-' || strings.Contains(words[1], "=") || strings.ContainsAny(line, `"'\$`) {
		return nil
	}
	return words[1:]
}
