package rule

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func blocks(t *testing.T, page, language string) []string {
	t.Helper()
	var found []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("no %s block", language)
	}
	return found
}

func TestTheManualsConfigurationsLoad(t *testing.T) {
	w := newWorld(t)
	w.files = everywhere{w.files, w.bin + "/tool"}
	page := readDoc(t, "rules.md")
	for _, config := range blocks(t, page+readDoc(t, "packs.md"), "yaml") {
		if _, err := w.tryLoad(config); err != nil {
			t.Errorf("%v in\n%s", err, config)
		}
	}
	w.refusal(w.load(blocks(t, page, "yaml")[0]), "deploy web --replicas 50", strings.TrimSpace(blocks(t, page, "text")[0]))
}

func TestTheManualGivesThePacksVerdictsAndCapabilities(t *testing.T) {
	w := newWorld(t)
	set, page := w.loadPacks(""), readDoc(t, "packs.md")
	for heading, want := range map[string]string{"Runs": "reversible", "Recoverable": "recoverable", "Irreversible": "irreversible", "Not admitted": "miss"} {
		rows := regexp.MustCompile("(?m)^\\| "+heading+" \\| `(.*)` \\|$").FindAllStringSubmatch(page, -1)
		if len(rows) < len(packNames()) {
			t.Errorf("a pack has no row %q", heading)
		}
		for _, row := range rows {
			w.expect(set, want, strings.Split(row[1], "`, `")...)
		}
	}
	for _, r := range set.Rules() {
		if !strings.Contains(page, "| `"+r.Capability+"` |") {
			t.Errorf("the capability %s of %s is not documented", r.Capability, r.Name)
		}
	}
}
