package confine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

// The shims' directory has a copy of the binary, a link to it for each program, and the settings.
const (
	shimBinary   = ".genesisguard-shim"
	shimSettings = ".settings.json"
	ownName      = "genesisguard"
)

// AsShim returns the program that this process stands in for, or "" if it was not started as a shim.
// It asks nothing of the environment, which agents often clear for their commands.
func AsShim() (program string, shims Shims, err error) {
	name := filepath.Base(os.Args[0])
	binary, _ := os.Executable()
	if name == ownName || filepath.Base(binary) != shimBinary {
		return "", shims, nil
	}
	settings, err := os.ReadFile(filepath.Join(filepath.Dir(binary), shimSettings))
	if err == nil {
		err = json.Unmarshal(settings, &shims)
	}
	return shims.programFor(name), shims, err
}

// programFor prefers the rules that name a program without a path.
func (s Shims) programFor(name string) string {
	i := slices.IndexFunc(s.Programs, func(program string) bool { return filepath.Base(program) == name })
	if i < 0 || slices.Contains(s.Programs, name) {
		return name
	}
	return s.Programs[i]
}
