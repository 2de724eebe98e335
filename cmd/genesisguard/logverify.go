package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/store/audit"
)

func logVerifyCommand() *cobra.Command {
	var guardKeys []string
	var sinceFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check an export or a proof, offline",
		Long: `Check every entry, checkpoint, record and receipt of an export, and name the first that is bad. With --since,
also check that nothing has been rewritten or cut off since an earlier checkpoint. FILE may be - for stdin.`,
		Example: `  genesisguard log verify log.jsonl --guard-key keys/guard.pub
  genesisguard log verify log.jsonl --guard-key keys/guard.pub --since monday.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			keys, err := readGuardKeys(guardKeys)
			if err != nil {
				return err
			}
			since, err := readCheckpoint(cmd, sinceFile)
			if err != nil {
				return err
			}
			finding, err := verifyLogFile(args[0], keys, since)
			if fault, bad := errors.AsType[*audit.Fault](err); bad {
				return printLogFault(fault, asJSON)
			}
			if err != nil {
				return err
			}
			return printLogFinding(finding, since != "", asJSON)
		},
	}
	cmd.Flags().StringArrayVar(&guardKeys, "guard-key", nil, "the guard's public `key` at the time of the export, in base64 or as a path (repeatable)")
	cmd.Flags().StringVar(&sinceFile, "since", "", "`file` with an earlier checkpoint or export")
	jsonFlag(cmd, &asJSON)
	require(cmd, "guard-key")
	return cmd
}

// readCheckpoint returns "" without --since. It reads only the end of a long file, which is where an export has it.
func readCheckpoint(cmd *cobra.Command, path string) (string, error) {
	if !cmd.Flags().Changed("since") {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", usagef("--since: %w", err)
	}
	defer file.Close()
	_, _ = file.Seek(-audit.TailBytes, io.SeekEnd) // a shorter file, or a pipe, stays at its start
	tail, err := io.ReadAll(io.LimitReader(file, audit.TailBytes))
	if err != nil {
		return "", fmt.Errorf("--since: %w", err)
	}
	checkpoint, err := audit.SavedCheckpoint(tail)
	if err != nil {
		return "", fmt.Errorf("--since %s: %w", path, err)
	}
	return checkpoint, nil
}

func verifyLogFile(path string, keys []ed25519.PublicKey, since string) (_ *audit.Finding, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return audit.Verify(file, keys, since)
	}
	shown := &progress{file: file, shownAt: time.Now()}
	defer fmt.Fprint(os.Stderr, clearLine)
	return audit.Verify(shown, keys, since)
}

const clearLine = "\r\x1b[K"

// progress tells a terminal how much of a file has been read.
type progress struct {
	file    *os.File
	read    int64
	shownAt time.Time
}

func (p *progress) Read(buffer []byte) (int, error) {
	n, err := p.file.Read(buffer)
	if p.read += int64(n); time.Since(p.shownAt) > 200*time.Millisecond {
		p.shownAt = time.Now()
		fmt.Fprintf(os.Stderr, "%sVerifying: %d MB", clearLine, p.read/1e6)
		if info, err := p.file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			fmt.Fprintf(os.Stderr, " of %d (%d%%)", info.Size()/1e6, 100*p.read/info.Size())
		}
	}
	return n, err
}

func printLogFault(fault *audit.Fault, asJSON bool) error {
	if !asJSON {
		fmt.Fprintf(os.Stderr, "%s\n[FAIL] %s\n", quote.Text(fault.Error()), fault.Reason)
	} else if err := printJSON(map[string]any{"valid": false, "reason": fault.Reason, "detail": fault.Detail, "entry": fault.Entry, "line": fault.Line}); err != nil {
		return err
	}
	return exitWith(exitFailure)
}

func printLogFinding(f *audit.Finding, compared, asJSON bool) error {
	if asJSON {
		return printJSON(map[string]any{
			"valid": true, "reason": "valid", "guard": f.Guard, "first_entry": f.Kept, "entries": f.End - f.Kept, "records": f.Records,
			"log_size": f.Size, "checkpoint": f.Checkpoint,
		})
	}
	if f.Entry != nil {
		fmt.Printf("[OK] valid — entry %d is in the log of %s, of size %d\n", f.Kept, quote.Word(f.Guard), f.Size)
		e, err := readLogEntry(f.Kept, f.Entry)
		if err != nil {
			return err
		}
		return e.printLine()
	}
	fmt.Printf("[OK] valid — the log of %s, of size %d, with %s\n", quote.Word(f.Guard), f.Size, count(int(f.Records), "signed record"))
	if f.Kept > 0 {
		fmt.Printf("     The file begins at entry %d; those before it were pruned or left out.\n", f.Kept)
	}
	if compared {
		fmt.Println("     Nothing has been rewritten or cut off since the earlier checkpoint.")
	}
	return nil
}
