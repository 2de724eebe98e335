package rule

import (
	"fmt"
	"slices"
)

// Consequence is how grave a command is. A greater one is graver; zero is unset.
type Consequence int

// The consequences, from the lightest.
const (
	Reversible Consequence = iota + 1
	Recoverable
	Irreversible
	Forbidden
)

var consequenceNames = [...]string{"", "reversible", "recoverable", "irreversible", "forbidden"}

// ParseConsequence reads the name of a consequence.
func ParseConsequence(name string) (Consequence, error) {
	if c := slices.Index(consequenceNames[:], name); c > 0 {
		return Consequence(c), nil
	}
	return 0, fmt.Errorf("%s is not a consequence; use reversible, recoverable, irreversible or forbidden", shown(name))
}

// String gives the name, and "" when unset.
func (c Consequence) String() string {
	if c < 0 || c > Forbidden {
		return fmt.Sprintf("consequence(%d)", int(c))
	}
	return consequenceNames[c]
}

// UnmarshalText is ParseConsequence for decoders.
func (c *Consequence) UnmarshalText(text []byte) (err error) {
	*c, err = ParseConsequence(string(text))
	return err
}

func (c Consequence) held() bool {
	return c == Recoverable || c == Irreversible
}

// approvalsFor checks an `approvals` key and fills in its default.
func approvalsFor(c Consequence, given located[int]) (int, error) {
	switch {
	case !isSet(given) && c.held():
		return 1, nil
	case !isSet(given):
		return 0, nil
	case !c.held():
		return 0, given.At.Errorf("a %s command is never held; remove approvals, or make it irreversible", c)
	case given.Value < 1:
		return 0, given.At.Errorf("must be at least 1")
	case given.Value > 1 && c == Recoverable:
		return 0, given.At.Errorf("one admin can grant a recoverable command; make it irreversible to need several")
	}
	return given.Value, nil
}
