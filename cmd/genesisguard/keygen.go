package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/policy/signed"
)

func keygenCommand() *cobra.Command {
	var id string
	var admin bool
	cmd := &cobra.Command{
		Use:   "keygen PATH",
		Short: "Make an Ed25519 key pair, or an admin's bearer",
		Long:  "Write PATH.key and PATH.pub, or with --admin write a bearer to PATH. No file is ever replaced.",
		Example: `  genesisguard keygen demo/agents/reviewer/agent
  genesisguard keygen --admin demo/keys/on-call.token`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if admin {
				digest, err := createBearer(args[0])
				if err == nil {
					fmt.Printf("[OK] Wrote %s. Give its admin this line under `admins`:\n     bearer_sha256: %s\n", args[0], digest)
				}
				return err
			}
			stem := strings.TrimSuffix(args[0], ".key")
			key, err := createKeyPair(stem+".key", stem+".pub", id)
			if err == nil {
				fmt.Printf("[OK] Wrote %s.key and %[1]s.pub. The public key is:\n     %s\n", stem, signed.KeyText(key.Public().(ed25519.PublicKey)))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&id, "id", "", "a `label` for the files' comments")
	cmd.Flags().BoolVar(&admin, "admin", false, "make an admin's bearer")
	return cmd
}

func createKeyPair(privatePath, publicPath, id string) (ed25519.PrivateKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	if err := createFile(privatePath, signed.FormatPrivateKey(private, id), 0o600); err != nil {
		return nil, err
	}
	if err := createFile(publicPath, signed.FormatPublicKey(public, id), 0o644); err != nil {
		_ = os.Remove(privatePath)
		return nil, err
	}
	return private, nil
}

func createBearer(path string) (sha256 string, err error) {
	word := rand.Text() + rand.Text()
	return signed.Digest([]byte(word)), createFile(path, []byte(word+"\n"), 0o600)
}
