package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// logEntry is an entry of the log, ready to be shown.
type logEntry struct {
	store.Entry
	index  int64
	text   json.RawMessage
	record *signed.Record // of an admission or a result
}

func readLogEntry(index int64, text []byte) (logEntry, error) {
	e := logEntry{index: index, text: text}
	err := json.Unmarshal(text, &e.Entry)
	if err == nil && e.Record != nil {
		e.record, err = signed.ParseRecord(e.Record)
	}
	if err != nil {
		return e, fmt.Errorf("entry %d cannot be read: %w", index, err)
	}
	return e, nil
}

func (e logEntry) plain() map[string]any { return map[string]any{"index": e.index, "entry": e.text} }

// logLine has columns of fixed width, so that lines can be printed as they come.
const logLine = "%-7v  %-20s  %-9s  %-12s  %s\n"

func printLogHeading() { fmt.Printf(logLine, "ENTRY", "TIME", "KIND", "WHO", "WHAT") }

func (e logEntry) printLine() error {
	who := "-"
	if name := cmp.Or(e.Admin, e.Agent); name != "" {
		who = quote.Word(name)
	}
	_, err := fmt.Printf(logLine, e.index, e.Time.Format(time.RFC3339), quote.Word(string(e.Kind)), who, e.summary())
	return err
}

// summary ends with the command, whose words could otherwise pass for the guard's.
func (e logEntry) summary() string {
	parts, argv := []string{quote.Text(cmp.Or(e.Outcome, e.Reason, e.Action))}, e.Argv
	if e.record != nil {
		if argv = e.record.Argv; e.record.ExitCode != nil {
			parts[0] = fmt.Sprintf("exit %d", *e.record.ExitCode)
		}
	}
	if e.Admin != "" {
		parts = append(parts, labelled("agent", e.Agent))
	}
	parts = append(parts, labelled("target", e.Target), labelled("rule", e.Rule), labelled("hold", e.HoldID), labelled("grant", e.GrantID),
		labelled("policy", e.PolicyDigest[:min(len(e.PolicyDigest), 12)]))
	if e.Count > 1 {
		parts = append(parts, fmt.Sprintf("count=%d", e.Count))
	}
	if len(argv) > 0 {
		parts = append(parts, "$ "+quote.Argv(argv))
	} else if e.Detail != "" {
		parts = append(parts, "("+quote.Text(e.Detail)+")")
	}
	return joinPresent(" ", parts...)
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + "=" + quote.Word(value)
}

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
