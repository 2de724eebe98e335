// Package lease reads the secrets that are lent to commands, and keeps them out of what the commands print.
//
// [Source.Read] gives a [Secret], which a [Lease] lends to one command. [NewRedactor] covers that command's output.
package lease

import (
	"bytes"
	"fmt"
	"io"
)

// Lease lends a secret to one command.
type Lease struct {
	Secret  Secret
	Env     string // a variable that holds the secret
	FileEnv string // a variable that holds the path of a private file with the secret
}

// Secret is a value that prints as its name alone.
type Secret struct {
	name string
	// A closure, because reflection cannot look into one: fmt calls no methods on unexported fields.
	reveal func() (value []byte, parts [][]byte)
}

// String returns the secret's name.
func (s Secret) String() string { return s.name }

// Format prints the secret's name, whatever the verb.
func (s Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, s.name) }

// MarshalText returns the secret's name.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.name), nil }

// AsFile reveals the secret byte for byte.
func (s Secret) AsFile() []byte {
	if s.reveal == nil {
		return nil
	}
	value, _ := s.reveal()
	return bytes.Clone(value)
}

// AsVariable reveals the secret without the byte order mark and final line ends that an editor may have added.
func (s Secret) AsVariable() string { return string(trimEditor(s.AsFile())) }

func trimEditor(value []byte) []byte {
	return bytes.TrimRight(bytes.TrimPrefix(value, []byte("\ufeff")), "\r\n")
}
