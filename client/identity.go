package client

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// maxCallBytes is the guard's limit.
const maxCallBytes = 4 << 20

// Credentials are an agent's key and its authority.
type Credentials struct {
	Agent           string // the token's bearer
	Key             ed25519.PrivateKey
	Token, Decision []byte // JSON, as their issuers wrote it
}

// Identity gives the credentials to use now. It is called for each call, so it can renew them.
type Identity func() (Credentials, error)

// IdentityDir reads agent.key, token.json and decision.json from a directory, afresh when they change.
func IdentityDir(dir string) Identity {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	var mu sync.Mutex
	var last Credentials
	var lastKey []byte
	var files [3]watchedFile
	return func() (Credentials, error) {
		mu.Lock()
		defer mu.Unlock()
		var texts [3][]byte
		paths := [3]string{filepath.Join(dir, "agent.key"), filepath.Join(dir, "token.json"), filepath.Join(dir, "decision.json")}
		for i, path := range paths {
			var err error
			if texts[i], err = files[i].read(path); err != nil {
				return Credentials{}, fmt.Errorf("identity: %w; `genesisguard keygen` writes agent.key, and `genesisguard issue` the token and decision", err)
			}
		}
		next := Credentials{Agent: last.Agent, Key: last.Key, Token: texts[1], Decision: texts[2]}
		var err error
		if last.Key == nil || !bytes.Equal(texts[0], lastKey) {
			if next.Key, err = signed.ReadPrivateKey(paths[0]); err != nil {
				return Credentials{}, fmt.Errorf("identity: %w", err)
			}
		}
		if last.Key == nil || !bytes.Equal(next.Token, last.Token) {
			token, err := signed.ParseToken(next.Token)
			if err != nil {
				return Credentials{}, fmt.Errorf("identity: %s: %w", paths[1], err)
			}
			next.Agent = token.Bearer
		}
		last, lastKey = next, texts[0]
		return next, nil
	}
}

// watchedFile is read again only when it has changed.
type watchedFile struct {
	was     os.FileInfo
	content []byte
}

func (f *watchedFile) read(path string) (_ []byte, err error) {
	now, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if f.was != nil && os.SameFile(f.was, now) && f.was.ModTime().Equal(now.ModTime()) && f.was.Size() == now.Size() {
		return f.content, nil
	}
	f.was = nil
	// A file that has only just been written could be written again within the same tick.
	if f.content, err = os.ReadFile(path); err == nil && time.Since(now.ModTime()) > 2*time.Second {
		f.was = now
	}
	return f.content, err
}

// sign completes a call with the present time and credentials.
func (c *Client) sign(method string, call *pb.Call) (*pb.SignedCall, error) {
	credentials, err := c.config.Identity()
	if err != nil {
		return nil, err
	}
	if len(credentials.Key) != ed25519.PrivateKeySize {
		return nil, fmt.Errorf("the identity of agent %q has no Ed25519 private key", credentials.Agent)
	}
	call.AgentId, call.RequestedAt = credentials.Agent, timestamppb.Now()
	if method != pb.MediateService_WaitHold_FullMethodName && method != pb.MediateService_GetResult_FullMethodName {
		call.TokenJson, call.DecisionJson = string(credentials.Token), string(credentials.Decision)
	}
	body, err := proto.Marshal(call)
	switch {
	case err != nil:
		return nil, &RefusedError{Reason: "malformed_request", Detail: "an argument, the directory or the identity is not UTF-8; pass such data as input or in a file"}
	case len(body) > maxCallBytes:
		return nil, &RefusedError{Reason: "request_too_large", Detail: "the call is larger than 4 MiB, with its arguments and any input that must be approved; put large data in a file"}
	}
	return &pb.SignedCall{Body: body, Signature: signed.SignCall(credentials.Key, method, body)}, nil
}
