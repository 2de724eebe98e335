package client

import (
	"context"
	"crypto/ed25519"

	"google.golang.org/grpc"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// prefetchKeys asks for the keys beside the first command: a guard that is stopping leaves after its last reply.
func (c *Client) prefetchKeys() {
	if len(c.config.GuardKeys) == 0 && c.keys.Load() == nil && c.fetching.TryLock() {
		go func() {
			defer c.fetching.Unlock()
			if keys, err := c.fetchKeys(context.Background()); err == nil {
				ed25519.Verify(keys[0], nil, make([]byte, ed25519.SignatureSize)) // builds Ed25519's tables while the command runs
			}
		}()
	}
}

func (c *Client) guardKeys(ctx context.Context, afresh bool) ([]ed25519.PublicKey, error) {
	if c.keys.Load() == nil || afresh {
		c.fetching.Lock()
		defer c.fetching.Unlock()
	}
	if keys := c.keys.Load(); keys != nil && !afresh {
		return *keys, nil
	}
	return c.fetchKeys(ctx)
}

func (c *Client) fetchKeys(ctx context.Context) (keys []ed25519.PublicKey, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Patience)
	defer cancel()
	reply, err := pb.NewVerifyServiceClient(c.conn).GetPublicKey(ctx, &pb.GetPublicKeyRequest{}, grpc.WaitForReady(true))
	if err != nil {
		return nil, err
	}
	for _, text := range append([]string{reply.GetPublicKey()}, reply.GetEarlierKeys()...) {
		key, err := signed.ParsePublicKey([]byte(text))
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	c.keys.Store(&keys)
	return keys, nil
}
