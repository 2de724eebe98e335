package main

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
)

func verifyCommand() *cobra.Command {
	var receiptFile, recordFile, format string
	var guardKeys []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check a receipt, an execution record or both, offline",
		Example: `  genesisguard verify --receipt receipt.json --guard-key keys/guard.pub
  genesisguard verify --receipt receipt.json --record record.json --guard-key keys/guard.pub`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if format != "human" && format != "json" {
				return usagef("--format is human or json")
			}
			if err := cmp.Or(mustExist("--receipt", receiptFile), mustExist("--record", recordFile)); err != nil {
				return err
			}
			keys, err := readGuardKeys(guardKeys)
			if err != nil {
				return err
			}
			id, err := verifyFiles(receiptFile, recordFile, keys)
			return printFinding(id, err, receiptFile, asJSON || format == "json")
		},
	}
	cmd.Flags().StringVar(&receiptFile, "receipt", "", "`file` with the receipt")
	cmd.Flags().StringVar(&recordFile, "record", "", "`file` with the execution record")
	cmd.Flags().StringArrayVar(&guardKeys, "guard-key", nil, "the guard's public `key`, in base64 or as a path (repeatable)")
	cmd.Flags().StringVar(&format, "format", "human", "human or json")
	jsonFlag(cmd, &asJSON)
	require(cmd, "guard-key")
	cmd.MarkFlagsOneRequired("receipt", "record")
	return cmd
}

// verifyFiles returns the id of the receipt, or of the record where there is only that.
func verifyFiles(receiptFile, recordFile string, keys []ed25519.PublicKey) (id string, err error) {
	var receiptJSON []byte
	if receiptFile != "" || recordFile == "" {
		if receiptJSON, err = readLimited(receiptFile); err != nil {
			return "", err
		}
		receipt, err := signed.VerifyReceipt(receiptJSON, keys)
		if err != nil {
			return "", err
		}
		if id = receipt.ID; recordFile == "" {
			return id, nil
		}
	}
	recordJSON, err := readLimited(recordFile)
	if err != nil {
		return "", err
	}
	record, _, err := signed.VerifyRecord(recordJSON, receiptJSON, keys)
	if err != nil {
		return "", err
	}
	return cmp.Or(id, record.ID), nil
}

// printFinding keeps to Genesis Mesh's lines, and indents what it adds.
func printFinding(id string, err error, receiptFile string, asJSON bool) error {
	fault, invalid := errors.AsType[*signed.Error](err)
	switch {
	case err != nil && !invalid:
		return err
	case asJSON && invalid:
		fmt.Printf("{\n  \"valid\": false,\n  \"reason\": %q\n}\n", fault.Reason)
	case asJSON:
		fmt.Print("{\n  \"valid\": true,\n  \"reason\": \"valid\"\n}\n")
	case invalid:
		if rejection, err := readRecord(receiptFile, signed.ParseRejection); err == nil {
			fmt.Fprintln(os.Stderr, "The file holds a rejection, not a receipt:", quote.Text(rejection.Reason))
		}
		fmt.Fprintf(os.Stderr, "[FAIL] %s\n       %s\n", fault.Reason, quote.Text(fault.Detail))
	default:
		fmt.Println("[OK] valid —", quote.Text(id))
	}
	if invalid {
		return exitWith(exitFailure)
	}
	return nil
}
