//go:build !linux

package sandbox

// Box is a sandbox that is ready to be entered. Off Linux there is only the kind None.
type Box struct{}

func probe() Level { return Level{} }

// Prepare fails for every kind but None.
func Prepare(s Spec) (*Box, error) {
	if err := Probe().Check(s); err != nil {
		return nil, err
	}
	return &Box{}, nil
}

// Enter applies nothing.
func (*Box) Enter() error { return nil }

// Close releases nothing.
func (*Box) Close() {}

// Env adds nothing.
func (*Box) Env() []string { return nil }

// Violations has nothing to report.
func (*Box) Violations() []Violation { return nil }
