// Package config turns a configuration file and flags into what a guard runs by. Every mistake names its
// file, line and key, or its flag.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
	"github.com/genesisguard/genesisguard/server/guard"
)

const maxFileBytes = 16 << 20

// Source is where a configuration comes from. It can be loaded again.
type Source struct {
	File  string // may be empty
	Flags Flags
	// DefaultSocket and a directory in DefaultStateHome serve where nothing else is named.
	DefaultSocket, DefaultStateHome string
}

// Config is a guard's configuration and where it listens.
type Config struct {
	guard.Config
	Host          string
	Port          *int // of the JSON protocol; nil is off
	MetricsListen string

	loader *loader
}

// loader resolves one file.
type loader struct {
	file
	source  Source
	dir     string // the file's
	workDir string
}

// Load reads the configuration, its keys and its rules.
func (source Source) Load() (*Config, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	l := &loader{source: source, dir: workDir, workDir: workDir}
	if source.File != "" {
		if err := l.read(); err != nil {
			return nil, err
		}
	}
	if err := l.apply(source.Flags); err != nil {
		return nil, err
	}
	c := &Config{loader: l}
	for _, step := range []func(*Config) error{l.settle, l.setLimits, l.readKeys, l.setAdmins, l.setSecrets, l.loadRules} {
		if err := step(c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (l *loader) read() error {
	path := l.path(flagged("--config", l.source.File))
	l.dir = filepath.Dir(path)
	opened, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%w; `genesisguard init DIR` writes a configuration", err)
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if err != nil {
		return fmt.Errorf("%w; name the configuration's file, such as DIR/guard.yaml", err)
	}
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s is larger than %d MiB; move rules into included files", l.source.File, maxFileBytes>>20)
	}
	if err := strictyaml.Decode(l.source.File, data, &l.file); err != nil {
		return err
	}
	l.Protect = append(l.Protect, text{Value: path})
	return nil
}

// path makes a setting absolute: from the file's directory, or for a flag from the working directory.
func (l *loader) path(setting text) string {
	switch {
	case setting.Value == "":
		return ""
	case filepath.IsAbs(setting.Value):
		return filepath.Clean(setting.Value)
	case setting.At.File == "":
		return filepath.Join(l.workDir, setting.Value)
	}
	return filepath.Join(l.dir, setting.Value)
}

func (l *loader) paths(settings []text) (paths []string) {
	for _, setting := range settings {
		paths = append(paths, l.path(setting))
	}
	return paths
}

func (l *loader) settle(c *Config) error {
	if l.Guard.Value == "" || l.SigningKey.Value == "" {
		return strictyaml.Position{File: l.source.File}.Errorf("the keys guard and signing_key are required; add the guard's id and the path of its private key")
	}
	c.Guard, c.NoSandbox, c.PassEnv, c.AllowUIDs = l.Guard.Value, l.source.Flags.NoSandbox, l.PassEnv, l.AllowUIDs
	c.Socket, c.StateDir = cmp.Or(l.path(l.Socket), l.source.DefaultSocket), l.path(l.StateDir)
	if c.StateDir == "" {
		if l.source.DefaultStateHome == "" {
			return errors.New("there is no home directory to keep the state in; name one with --state-dir or state_dir")
		}
		c.StateDir = filepath.Join(l.source.DefaultStateHome, "guard-"+url.PathEscape(c.Guard))
	}
	c.DecisionFiles, c.DecisionDir, c.Protected = l.paths(l.Decisions), l.path(l.DecisionDir), l.paths(l.Protect)
	c.Host, c.MetricsListen = cmp.Or(l.Host.Value, "127.0.0.1"), l.MetricsListen.Value
	if l.Port != nil {
		if c.Port = &l.Port.Value; *c.Port < 0 || *c.Port > 65535 {
			return l.Port.At.Errorf("a port is between 0 and 65535")
		}
	}
	directories := filepath.SplitList(cmp.Or(l.Path.Value, os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin"))
	absolute := slices.DeleteFunc(slices.Clone(directories), func(dir string) bool { return !filepath.IsAbs(dir) })
	if l.Path.Value != "" && len(absolute) < len(directories) {
		return l.Path.At.Errorf("every directory must be absolute, as in /usr/bin:/bin")
	}
	c.SearchPath = strings.Join(absolute, ":")
	return nil
}

func (l *loader) setLimits(c *Config) error {
	for _, limit := range []number{l.MaxCommands, l.MaxHoldsPerAgent} {
		if limit.At.Line > 0 && (limit.Value < 1 || limit.Value > 4096) {
			return limit.At.Errorf("it must be between 1 and 4096")
		}
	}
	if l.HoldLifetime.At.Line > 0 && l.HoldLifetime.Value <= 0 {
		return l.HoldLifetime.At.Errorf("it must be a positive duration, such as 1h")
	}
	c.MaxCommands, c.MaxHoldsPerAgent, c.HoldLifetime = l.MaxCommands.Value, l.MaxHoldsPerAgent.Value, l.HoldLifetime.Value
	return nil
}

func (l *loader) loadRules(c *Config) (err error) {
	c.Rules, err = rule.Load(l.Document, rule.Options{Dir: l.dir, WorkDir: l.workDir, Files: rule.Disk(c.SearchPath)})
	return err
}
