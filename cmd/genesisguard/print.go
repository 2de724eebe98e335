package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
)

func jsonFlag(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "json", false, "print JSON")
}

// printJSON writes one line of ASCII, so that no agent's text can act on a terminal.
func printJSON(value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = signed.Canonical(text)
	}
	if err == nil {
		_, err = os.Stdout.Write(append(text, '\n'))
	}
	return err
}

// plain is a message for printJSON: every field present, numbers as numbers, and enums as short words.
func plain(message proto.Message) map[string]any {
	object, m := map[string]any{}, message.ProtoReflect()
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		switch name, value := string(field.Name()), m.Get(field); {
		case field.IsList():
			items := make([]any, value.List().Len())
			for j := range items {
				items[j] = plainValue(field, value.List().Get(j))
			}
			object[name] = items
		case field.IsMap():
			entries := map[string]any{}
			for key, item := range value.Map().Range {
				entries[key.String()] = plainValue(field.MapValue(), item)
			}
			object[name] = entries
		case field.HasPresence() && !m.Has(field):
			object[name] = nil
		default:
			object[name] = plainValue(field, value)
		}
	}
	return object
}

func plainValue(field protoreflect.FieldDescriptor, value protoreflect.Value) any {
	switch field.Kind() {
	case protoreflect.EnumKind:
		return enumWord(enumName(field, value))
	case protoreflect.MessageKind:
		if at, isTime := value.Message().Interface().(*timestamppb.Timestamp); isTime {
			return at.AsTime()
		}
		return plain(value.Message().Interface())
	}
	return value.Interface()
}

func enumName(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	if known := field.Enum().Values().ByNumber(value.Enum()); known != nil {
		return string(known.Name())
	}
	return "unknown"
}

// enumWord turns HOLD_STATE_PENDING into pending.
func enumWord(name string) string { return strings.ToLower(name[strings.LastIndexByte(name, '_')+1:]) }

func plainAll[M proto.Message](messages []M) []any {
	objects := make([]any, len(messages))
	for i, message := range messages {
		objects[i] = plain(message)
	}
	return objects
}

// printTable aligns its cells, which must be safe to print already. The last column is never padded or cut.
func printTable(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// printFields prints labels and values, and leaves out a value that is empty.
func printFields(rows [][]string) error {
	return printTable(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

// safeLines keeps a message's line ends, and shows every other control character.
func safeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = quote.Text(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

func warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "[WARN]", quote.Text(warning))
	}
}

func timeLeft(until *timestamppb.Timestamp) string {
	return max(time.Until(until.AsTime()), 0).Round(time.Second).String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
