// Package audit reads and writes the forms in which the log leaves a guard: checkpoints, exports and proofs.
// It needs no guard and no state file. To check an export or a proof, call Verify.
package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/policy/signed"
)

// originPrefix also keeps a checkpoint's signature from passing for a record's or a call's, which begin otherwise.
const originPrefix = "genesisguard/"

// maxSize is far more entries than any disk holds, and keeps tlog's arithmetic from overflowing.
const maxSize = 1 << 56

// Checkpoint is a guard's word on what its log was at one size.
type Checkpoint struct {
	Guard string
	tlog.Tree
	EarlierKeys []ed25519.PublicKey // those that the guard signed with before, for which it vouches
	Export      *Span               // nil outside an export
}

// Span is what an export covers: the hashes of the entries from First up to Kept, and the entries themselves
// from Kept up to End.
type Span struct{ First, Kept, End int64 }

func (c *Checkpoint) origin() string {
	return originPrefix + strings.ReplaceAll(url.QueryEscape(c.Guard), "+", "%20")
}

func (c *Checkpoint) text() string {
	text := fmt.Sprintf("%s\n%d\n%s\n", c.origin(), c.N, c.Hash)
	for _, key := range c.EarlierKeys {
		text += "earlier-key " + signed.KeyText(key) + "\n"
	}
	if c.Export != nil {
		text += fmt.Sprintf("export %d %d %d\n", c.Export.First, c.Export.Kept, c.Export.End)
	}
	return text
}

// Sign returns the checkpoint as a signed note.
func (c *Checkpoint) Sign(key ed25519.PrivateKey) (string, error) {
	verifier, err := verifierFor(c.origin(), key.Public().(ed25519.PublicKey))
	if err != nil {
		return "", err
	}
	text, err := note.Sign(&note.Note{Text: c.text()}, signer{verifier, key})
	return string(text), err
}

type signer struct {
	note.Verifier
	key ed25519.PrivateKey
}

func (s signer) Sign(text []byte) ([]byte, error) { return ed25519.Sign(s.key, text), nil }

func verifierFor(origin string, key ed25519.PublicKey) (note.Verifier, error) {
	text, err := note.NewEd25519VerifierKey(origin, key)
	if err != nil {
		return nil, err
	}
	return note.NewVerifier(text)
}

// OpenCheckpoint reads a signed note, and checks that one of keys signed it. Its error is a *Fault.
func OpenCheckpoint(text string, keys []ed25519.PublicKey) (*Checkpoint, error) {
	origin, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(origin, originPrefix) {
		return nil, fault(Malformed, "this is no checkpoint; `genesisguard log checkpoint` makes one")
	}
	verifiers := map[string]note.Verifier{} // note takes a key that is given twice for two that collide
	for _, key := range keys {
		if verifier, err := verifierFor(origin, key); err == nil {
			verifiers[string(key)] = verifier
		}
	}
	var known []note.Verifier
	for _, verifier := range verifiers {
		known = append(known, verifier)
	}
	opened, err := note.Open([]byte(text), note.VerifierList(known...))
	if _, unknown := errors.AsType[*note.UnverifiedNoteError](err); unknown {
		return nil, fault(BadSignature, "none of the given keys signed the checkpoint; give the public key that the guard had when it made it")
	}
	if err != nil {
		return nil, fault(BadSignature, "the checkpoint was changed after signing; get it again")
	}
	c := parseCheckpoint(opened.Text)
	if c.text() != opened.Text || c.N < 0 || c.N > maxSize {
		return nil, fault(Malformed, "the checkpoint has a line that this release does not know; use the release that wrote it")
	}
	return c, nil
}

// parseCheckpoint reports no mistake: its caller writes the result again, and compares.
func parseCheckpoint(text string) *Checkpoint {
	c, lines := &Checkpoint{}, append(strings.Split(text, "\n"), "", "")
	c.Guard, _ = url.QueryUnescape(strings.TrimPrefix(lines[0], originPrefix))
	c.N, _ = strconv.ParseInt(lines[1], 10, 64)
	c.Hash, _ = tlog.ParseHash(lines[2])
	for _, line := range lines[3:] {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "earlier-key":
			if key, err := signed.ParsePublicKey([]byte(value)); err == nil {
				c.EarlierKeys = append(c.EarlierKeys, key)
			}
		case "export":
			c.Export = &Span{}
			_, _ = fmt.Sscan(value, &c.Export.First, &c.Export.Kept, &c.Export.End)
		}
	}
	return c
}
