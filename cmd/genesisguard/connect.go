package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/genesisguard/genesisguard/client"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// target is the guard that a client command calls, and who calls it.
type target struct {
	socket, identity, adminTokenFile string
	guardKeys                        []string
}

// flags are the same for every client command, so that a script can pass all three to each.
func (t *target) flags(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&t.socket, "socket", "", "`path` of the guard's socket (default $GENESISGUARD_SOCKET)")
	flags.StringVar(&t.identity, "identity", "", "the agent's `directory`, with agent.key, token.json and decision.json (default $GENESISGUARD_IDENTITY)")
	flags.StringVar(&t.adminTokenFile, "admin-token-file", "", "`file` with an admin's bearer (default $GENESISGUARD_ADMIN_TOKEN_FILE)")
}

func (t *target) socketPath() string { return cmp.Or(t.socket, client.DefaultSocket()) }

func (t *target) identityDir() (string, error) {
	if dir := cmp.Or(t.identity, os.Getenv("GENESISGUARD_IDENTITY")); dir != "" {
		return dir, nil
	}
	return "", errors.New("no identity: pass --identity DIR or set GENESISGUARD_IDENTITY, as the agent.env that `genesisguard init` wrote does")
}

func (t *target) bearerFile() string {
	return cmp.Or(t.adminTokenFile, os.Getenv("GENESISGUARD_ADMIN_TOKEN_FILE"))
}

func (t *target) dialAgent() (*client.Client, error) {
	dir, err := t.identityDir()
	if err != nil {
		return nil, err
	}
	keys, err := readGuardKeys(t.guardKeys)
	if err != nil {
		return nil, err
	}
	return client.Dial(client.Config{Socket: t.socketPath(), Identity: client.IdentityDir(dir), GuardKeys: keys})
}

// dialAdmin returns a connection whose every call carries the admin's bearer.
func (t *target) dialAdmin() (*grpc.ClientConn, error) {
	if t.bearerFile() == "" {
		return nil, errors.New("no admin bearer: pass --admin-token-file FILE or set GENESISGUARD_ADMIN_TOKEN_FILE, as the admin.env that `genesisguard init` wrote does")
	}
	content, err := os.ReadFile(t.bearerFile())
	if err != nil {
		return nil, fmt.Errorf("the admin's bearer: %w", err)
	}
	word, err := signed.ParseBearer(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.bearerFile(), err)
	}
	return client.Connect(t.socketPath(), grpc.WithPerRPCCredentials(bearer(word)))
}

type adminAction func(ctx context.Context, admin pb.AdminServiceClient, args []string) error

// asAdmin makes an action a command's RunE.
func (t *target) asAdmin(action adminAction) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		conn, err := t.dialAdmin()
		if err != nil {
			return err
		}
		defer conn.Close()
		return t.inWords(action(cmd.Context(), pb.NewAdminServiceClient(conn), args))
	}
}

// inWords takes gRPC's wrapping off an error.
func (t *target) inWords(err error) error {
	failure, isRPC := status.FromError(err)
	switch {
	case err == nil || !isRPC:
		return err
	case failure.Code() == codes.Unavailable:
		return fmt.Errorf("the guard does not answer on %s (%s); start it, or name its socket with --socket", t.socketPath(), failure.Message())
	}
	return errors.New(failure.Message())
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// allPages calls fetch with each page's token.
func allPages[T any](fetch func(token string) (page []T, next string, err error)) (all []T, err error) {
	for token := ""; ; {
		var page []T
		if page, token, err = fetch(token); err != nil {
			return nil, err
		}
		if all = append(all, page...); token == "" {
			return all, nil
		}
	}
}
