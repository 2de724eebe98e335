package scenarios

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

var (
	//go:embed scenarios.yaml
	scenariosYAML []byte
	//go:embed guard.yaml
	guardYAML string
)

type scenario struct {
	Relay, Callback, Pinned bool
	Patience                float64
	Steps                   []step
}

type step struct {
	Do             []string
	Call           call `yaml:",inline"`
	Sh             string
	Replace        []string
	EarlierReceipt bool `yaml:"earlier_receipt"`
	On             map[string][]string
	Want           report
	Files          map[string]string
}

// stage is one scenario's guard, and what its steps have seen so far.
type stage struct {
	*guardtest.Site
	guard    *guardtest.Process
	relay    *relay
	hold     string
	record   string
	receipts []string
}

func playAll(t *testing.T, drive driver) {
	var scenarios map[string]scenario
	decoder := yaml.NewDecoder(bytes.NewReader(scenariosYAML))
	decoder.KnownFields(true)
	guardtest.Must(t, decoder.Decode(&scenarios))
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		t.Run(name, func(t *testing.T) { scenarios[name].play(t, drive) })
	}
}

func (sc scenario) play(t *testing.T, drive driver) {
	s := &stage{Site: guardtest.New(t, guardYAML)}
	s.guard = s.Start()
	dial := call{Op: "dial", Socket: s.Socket, Identity: s.Identity("coder"), Callback: sc.Callback, Patience: cmp.Or(sc.Patience, 30)}
	if sc.Relay {
		dial.Socket = s.Path("relay.sock")
		s.relay = newRelay(s.Site, dial.Socket)
	}
	if sc.Pinned {
		dial.Key = s.Path("keys/guard.pub")
	}
	if found := drive(t, dial, nil); found["error"] != nil {
		t.Fatal(found)
	}
	for i, step := range sc.Steps {
		if s.act(step.Do); step.Do != nil {
			continue
		}
		found := drive(t, s.complete(step), func(event report) {
			s.note(event)
			name := event["event"].(string)
			s.act(step.On[name])
			delete(step.On, name)
		})
		s.note(found)
		if wrong := s.differences(step, found); len(wrong) > 0 {
			t.Fatalf("step %d: %s\noutcome: %v", i+1, strings.Join(wrong, "; "), found)
		}
	}
}

func (s *stage) complete(step step) call {
	c := step.Call
	c.Op, c.Dir, c.Repeat = cmp.Or(c.Op, "run"), filepath.Join(s.Workspace, c.Dir), max(c.Repeat, 1)
	c.HoldID = strings.ReplaceAll(c.HoldID, "$hold", s.hold)
	if step.Sh != "" {
		c.Argv = []string{"sh", "-c", step.Sh}
	}
	if strings.HasPrefix(c.Op, "verify") {
		edit := strings.NewReplacer(step.Replace...)
		c.Key = s.Path("keys/" + cmp.Or(c.Key, "guard") + ".pub")
		c.Record, c.Receipt = edit.Replace(s.record), edit.Replace(s.receipts[len(s.receipts)-1])
	}
	if step.EarlierReceipt {
		c.Receipt = s.receipts[0]
	}
	return c
}

func (s *stage) note(found report) {
	if id, is := found["hold_id"].(string); is {
		s.hold = id
	}
	if receipt, _ := found["receipt"].(string); receipt != "" {
		s.record, s.receipts = found["record"].(string), append(s.receipts, receipt)
	}
}

func (s *stage) differences(step step, found report) (wrong []string) {
	want := report{"error": nil}
	maps.Copy(want, step.Want)
	for name, value := range want {
		if fmt.Sprint(found[name]) != fmt.Sprint(value) {
			wrong = append(wrong, fmt.Sprintf("%s is %#v, want %#v", name, found[name], value))
		}
	}
	for name, content := range step.Files {
		if has := s.Read("workspace/" + name); has != content {
			wrong = append(wrong, fmt.Sprintf("file %s has %q, want %q", name, has, content))
		}
	}
	for name := range step.On {
		wrong = append(wrong, "no "+name+" was reported")
	}
	return wrong
}
