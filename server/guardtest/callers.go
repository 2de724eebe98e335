package guardtest

import (
	"context"
	"errors"
	"testing"

	"google.golang.org/grpc"

	"github.com/genesisguard/genesisguard/client"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

// Client returns an agent's client.
func (s *Site) Client(agent string) *client.Client {
	s.T.Helper()
	c, err := client.Dial(client.Config{Socket: s.Socket, Identity: client.IdentityDir(s.Identity(agent))})
	Must(s.T, err)
	s.T.Cleanup(func() { _ = c.Close() })
	return c
}

// In returns a command in the workspace.
func (s *Site) In(argv ...string) client.Command { return client.Command{Argv: argv, Dir: s.Workspace} }

// Conn returns a connection whose calls carry this bearer, unless it is empty, and wait for a guard that is restarting.
func (s *Site) Conn(bearer string) *grpc.ClientConn {
	s.T.Helper()
	conn, err := client.Connect(s.Socket, grpc.WithPerRPCCredentials(header(bearer)), grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
	Must(s.T, err)
	s.T.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Admin returns a named admin's stub.
func (s *Site) Admin(name string) pb.AdminServiceClient {
	s.T.Helper()
	return pb.NewAdminServiceClient(s.Conn(Bearer(name)))
}

type header string

func (h header) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if h == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(h)}, nil
}

func (header) RequireTransportSecurity() bool { return false }

// Reason sums up a client's error: "" for none, a refusal's reason, "held", or else the error's text.
func Reason(err error) string {
	if refusal, is := errors.AsType[*client.RefusedError](err); is {
		return refusal.Reason
	}
	if _, is := errors.AsType[*client.HeldError](err); is {
		return "held"
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

// Expect runs a command and ends the test unless Reason gives want. It returns the result, if there is one.
func Expect(t testing.TB, c *client.Client, command client.Command, want string) *client.Result {
	t.Helper()
	result, err := c.Run(t.Context(), command)
	if Reason(err) != want {
		t.Fatalf("%q: want %q, got %v", command.Argv, want, err)
	}
	if refusal, is := errors.AsType[*client.RefusedError](err); is {
		return refusal.Result
	}
	return result
}

// Hold runs a command that must be held, and returns the hold's id.
func Hold(t testing.TB, c *client.Client, command client.Command) string {
	t.Helper()
	_, err := c.Run(t.Context(), command)
	held, is := errors.AsType[*client.HeldError](err)
	if !is {
		t.Fatalf("%q was not held: %v", command.Argv, err)
	}
	return held.HoldID
}
