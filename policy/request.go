package policy

import (
	"crypto/ed25519"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// Limits of one request.
const (
	MaxRequestBytes = 4 << 20
	maxArgvBytes    = 2 << 20 // Linux starts no program with more, at the usual stack limit
	maxIDBytes      = 256
	maxPathBytes    = 4096
	maxEnvNames     = 256
)

// How a request reached the guard.
const (
	TransportUnix   = "unix"
	TransportTCP    = "tcp"
	TransportDirect = "direct"
)

// Peer is the caller as the kernel knows it. Over TCP only Transport is set.
type Peer struct {
	Transport     string
	PID           int
	UID, GID      uint32
	Groups        []uint32
	ConfinedAgent string // the agent whose launcher made the connection, if one did
}

// Identified reports whether the kernel vouches for the peer's uid.
func (p Peer) Identified() bool {
	return p.Transport == TransportUnix || p.Transport == TransportDirect
}

// Request is what an agent asks, whichever transport carried it.
type Request struct {
	ID          string
	Agent       string
	RequestedAt time.Time
	Peer        Peer
	// SignedBy reports whether one of these keys signed all of the above and below, but for Peer.
	SignedBy func(keys []ed25519.PublicKey) bool

	Token      *signed.Token
	TokenID    *string
	Decision   *signed.Decision // nil if the request carries none and the guard keeps none by that id
	DecisionID string

	Command

	signerCheckedBy *Judge
}

// Command is the part of a request that says what to run.
type Command struct {
	Argv         []string
	Directory    string
	Capability   string
	EnvNames     []string
	Consequence  rule.Consequence // as declared
	Stdin        []byte
	StdinFollows bool
}

func (r *Request) checkForm() *Refusal {
	switch {
	case len(r.ID) > maxIDBytes || len(r.Agent) > maxIDBytes || len(r.DecisionID) > maxIDBytes:
		return Refuse(RequestTooLarge, "a request, agent or decision id is longer than %d bytes; use a shorter one", maxIDBytes)
	case len(r.EnvNames) > maxEnvNames:
		return Refuse(RequestTooLarge, "the request names more than %d variables; name fewer", maxEnvNames)
	case len(r.Stdin) > MaxRequestBytes:
		return Refuse(RequestTooLarge, "the input is larger than %d MiB; stream it, or put it in a file", MaxRequestBytes>>20)
	}
	return r.Command.checkForm()
}

func (c *Command) checkForm() *Refusal {
	size := 0
	for i, arg := range c.Argv {
		size += len(arg) + 9 // as the kernel counts: with its NUL and its pointer
		if !isText(arg) {
			return Refuse(MalformedRequest, "argument %d has a NUL or is not UTF-8; pass such data as input or in a file", i)
		}
	}
	if size > maxArgvBytes {
		return Refuse(RequestTooLarge, "the arguments take more than %d MiB; pass large data as input or in a file", maxArgvBytes>>20)
	}
	if c.Directory != "" && (!filepath.IsAbs(c.Directory) || !isText(c.Directory) || len(c.Directory) > maxPathBytes) {
		return Refuse(MalformedRequest, "the directory %s is not an absolute path; send one, or none", Show(c.Directory))
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// FromSigned reads a Genesis Mesh request.
func FromSigned(r *signed.Request, peer Peer) *Request {
	return &Request{
		ID: r.ID, Agent: r.Agent, RequestedAt: r.RequestedAt.Time, Peer: peer,
		SignedBy: func(keys []ed25519.PublicKey) bool { return r.Verify(keys...) == nil },
		Token:    r.Token, TokenID: r.TokenID, DecisionID: r.DecisionID,
		Command: Command{Argv: r.Command, Capability: r.Capability, EnvNames: r.EnvNames},
	}
}
