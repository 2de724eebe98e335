package sandbox

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Violation is something that was refused.
type Violation struct {
	Kind   string // "exec" or "connect"
	Target string // a program or an address; quoted if it holds anything unprintable
	Count  int
	Hint   string // what would allow it
}

const (
	maxViolations = 32
	maxTarget     = 256
)

// tally counts violations in bounded memory until they are taken.
type tally struct {
	mu      sync.Mutex
	counted []Violation
	pending chan struct{}
}

func (t *tally) add(kind, target, hint string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	v := Violation{Kind: kind, Target: printable(target), Hint: hint}
	same := func(other Violation) bool { return other.Kind == v.Kind && other.Target == v.Target }
	if len(t.counted) >= maxViolations && !slices.ContainsFunc(t.counted, same) {
		v.Target, v.Hint = "(others)", "too many targets to list"
	}
	if !slices.ContainsFunc(t.counted, same) {
		t.counted = append(t.counted, v)
	}
	t.counted[slices.IndexFunc(t.counted, same)].Count++
	select {
	case t.pending <- struct{}{}:
	default:
	}
}

func (t *tally) take() []Violation {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.counted
	t.counted = nil
	return taken
}

func printable(text string) string {
	if len(text) > maxTarget {
		text = text[:maxTarget] + "..."
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(text)
	}
	return text
}
