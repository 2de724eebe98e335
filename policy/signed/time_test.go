package signed

import (
	"testing"
	"time"
)

func TestTimestampsAreRespelled(t *testing.T) {
	for text, want := range map[string]string{
		"2026-01-01T00:00:00.12-00:00":      "2026-01-01T00:00:00.120000Z",
		"2026-01-01t00:00:00.0000009z":      "2026-01-01T00:00:00Z",
		"2026-01-01 23:59:59,9999999+0530":  "2026-01-01T23:59:59.999999+05:30",
		"0001-01-01T00:00+23:59":            "0001-01-01T00:00:00+23:59",
		"2026-01-01":                        "2026-01-01T00:00:00",
		"2026-01-01T00:00:00.Z":             "",
		"2026-00-01T00:00:00Z":              "",
		"2026-01-00T00:00:00Z":              "",
		"2026-01-01T00:00:00+00:60":         "",
		"2026-01-01T00:00:00Z ":             "",
		"2026-01-01T00:00:00+02:00:00.0000": "",
	} {
		if parsed, ok := parseTime(text); ok != (want != "") || ok && string(parsed.spell(nil)) != want {
			t.Errorf("%s: got %s, %v; want %q", text, parsed.spell(nil), ok, want)
		}
	}
}

func TestConstraintTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-01-01T00:00:00Z": {
			"2026-01-01", "20260101", "2026-W01-4", "2026W014", "2026-01-01T00", "2026-01-01 00:00", "20260101T000000Z",
			"2026-01-01T02:00:00+0200", "2026-01-01T02+02", "2025-12-31T18:30-05:30", "2026-01-01T00:00:01+00:00:01",
		},
		"2025-12-29T00:00:00Z":        {"2026-W01", "2026W01"},
		"2027-01-03T00:00:00Z":        {"2026-W53-7"},
		"2026-01-01T00:00:00.123456Z": {"2026-01-01T00:00:00.1234569999", "2026-01-01T000000,123456Z"},
		"invalid_time": {
			"", "tomorrow", "2026", "2026-0101", "2026-02-29", "0000-01-01", "2025-W53", "2026-W00", "2026-W01-0", "2026-W01-8",
			"2026-01-01T", "2026-01-01T24:00", "2026-01-01T00:0000", "2026-01-01T00:00:00z", "2026-01-01T00:00+24:00", "2026-01-01+02:00",
		},
	} {
		for _, text := range texts {
			parsed, err := ParseConstraintTime(text)
			got := reasonOf(err)
			if err == nil {
				got = parsed.Format(time.RFC3339Nano)
			}
			if got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2026-01-01T00:00:00Z", "2024-02-29 23:59:59.1234567-0530", "2026-W01-4T12", "20260101T0000+02"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseConstraintTime(text)
		parsed, ok := parseTime(text)
		if !ok {
			return
		}
		if reference, err := time.Parse(time.RFC3339, text); err == nil && !At(reference).Equal(parsed.Time) {
			t.Errorf("read as %v, but the time package reads %v", parsed, reference)
		}
		spelled := string(parsed.spell(nil))
		if again, ok := parseTime(spelled); !ok || !again.Equal(parsed.Time) || string(again.spell(nil)) != spelled {
			t.Errorf("%s does not read back", spelled)
		}
		if !must(ParseConstraintTime(spelled)).Equal(parsed.Time) {
			t.Errorf("%s is another instant in a constraint", spelled)
		}
	})
}
