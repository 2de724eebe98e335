package guard

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// maxScanned bounds the search for a decision whose file is not named <id>.json.
const maxScanned = 1000

// decisions finds the decisions that the operator keeps in files. Each use looks at the file, so
// removing or correcting one takes effect at once.
type decisions struct {
	files    []string
	dir      string
	parsed   fileCache[*signed.Decision]
	lastSeen sync.Map // decision id → path
}

func openDecisions(files []string, dir string) (*decisions, error) {
	if len(files) == 0 && dir == "" {
		return nil, nil
	}
	for _, path := range files {
		if _, err := readDecision(path); err != nil {
			return nil, fmt.Errorf("decision file %s: %w", path, err)
		}
	}
	if dir != "" {
		if _, err := os.ReadDir(dir); err != nil {
			return nil, fmt.Errorf("decision directory: %w; create it, or name another", err)
		}
	}
	return &decisions{files: files, dir: dir}, nil
}

func (d *decisions) find(id string) *signed.Decision {
	if path, seen := d.lastSeen.Load(id); seen {
		if decision := d.in(path.(string), id); decision != nil {
			return decision
		}
		d.lastSeen.Delete(id)
	}
	for path := range d.candidates(id) {
		if decision := d.in(path, id); decision != nil {
			d.lastSeen.Store(id, path)
			return decision
		}
	}
	return nil
}

func (d *decisions) candidates(id string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for _, path := range d.files {
			if !yield(path) {
				return
			}
		}
		if d.dir == "" || !strings.Contains(id, "/") && !yield(filepath.Join(d.dir, id+".json")) {
			return
		}
		entries, _ := os.ReadDir(d.dir) // a directory that is gone holds no decision
		scanned := 0
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".json" {
				continue
			}
			if scanned++; scanned > maxScanned || !yield(filepath.Join(d.dir, entry.Name())) {
				return
			}
		}
	}
}

func (d *decisions) in(path, id string) *signed.Decision {
	decision, err := d.parsed.get(path, identify(path), readDecision)
	if err != nil || decision.ID != id {
		return nil
	}
	return decision
}

func readDecision(path string) (*signed.Decision, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, policy.MaxRequestBytes))
	if err != nil {
		return nil, err
	}
	return signed.ParseDecision(text)
}
