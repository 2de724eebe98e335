package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
)

type meshRequest struct {
	signed.Request
	decisionFile, tokenFile, keyFile, host, output string
	port                                           int
}

func requestCommand() *cobra.Command {
	var r meshRequest
	cmd := &cobra.Command{
		Use:   "request",
		Short: "Ask for one command over Genesis Mesh's JSON protocol",
		Long: `Ask for one command over Genesis Mesh's JSON protocol, and save the reply. With a receipt it exits 0,
whatever the command's own exit code. The protocol carries no output: for that, use run.`,
		Example: `  genesisguard request --capability run-python --decision decision.json --token token.json \
    --signing-key keys/agent.key --socket-port 8700 --output receipt.json --command python -- --version`,
		Args: r.takeArguments,
		RunE: func(*cobra.Command, []string) error {
			if err := cmp.Or(mustExist("--decision", r.decisionFile), mustExist("--token", r.tokenFile), mustExist("--signing-key", r.keyFile)); err != nil {
				return err
			}
			if err := r.sign(); err != nil {
				return err
			}
			return r.send()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.Capability, "capability", "", "the `capability` to use")
	flags.StringVar(&r.decisionFile, "decision", "", "`file` with the decision, of which only the id is sent")
	flags.StringVar(&r.tokenFile, "token", "", "`file` with the invocation token, whose bearer is the agent")
	flags.StringArrayVar(&r.Command, "command", nil, "one `argument` of the command (repeatable; more may follow --)")
	flags.StringArrayVar(&r.EnvNames, "allow-env", nil, "`name` of a variable of the guard's to pass on (repeatable)")
	flags.StringVar(&r.keyFile, "signing-key", "", "`file` with the agent's private key")
	flags.StringVar(&r.host, "socket-host", "127.0.0.1", "the guard's `address`")
	flags.IntVar(&r.port, "socket-port", 0, "the guard's `port`")
	flags.StringVar(&r.output, "output", "", "`file` for the receipt or the rejection")
	require(cmd, "capability", "decision", "command", "signing-key", "socket-port", "output")
	return cmd
}

// takeArguments adds what follows -- to the command. While a required flag is missing, that ends at the
// first flag still to be given, as in `--command python -- analyze.py --signing-key FILE`.
func (r *meshRequest) takeArguments(cmd *cobra.Command, args []string) error {
	stray := func(arg string) error {
		return fmt.Errorf("the argument %s belongs to no flag; put the command's arguments after --", quote.Word(arg))
	}
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return stray(args[0])
	}
	end := slices.IndexFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		flag := cmd.Flags().Lookup(strings.TrimPrefix(name, "--"))
		return strings.HasPrefix(name, "--") && flag != nil && !flag.Changed && flag.Name != "help"
	})
	if end < 0 || cmd.ValidateRequiredFlags() == nil {
		r.Command = append(r.Command, args...)
		return nil
	}
	r.Command = append(r.Command, args[:end]...)
	if err := cmd.Flags().Parse(args[end:]); err != nil || cmd.Flags().NArg() == 0 {
		return err
	}
	return stray(cmd.Flags().Arg(0))
}

func (r *meshRequest) sign() (err error) {
	if r.tokenFile == "" {
		return errors.New("a request needs the agent's invocation token; pass --token FILE")
	}
	if r.Token, err = readRecord(r.tokenFile, signed.ParseToken); err != nil {
		return err
	}
	decision, err := readRecord(r.decisionFile, signed.ParseDecision)
	if err != nil {
		return err
	}
	key, err := signed.ReadPrivateKey(r.keyFile)
	if err != nil {
		return err
	}
	r.ID, r.Agent, r.DecisionID, r.TokenID, r.RequestedAt = signed.NewID(), r.Token.Bearer, decision.ID, &r.Token.ID, signed.At(time.Now())
	r.Sign(key, r.Agent)
	return nil
}

func (r *meshRequest) send() error {
	address := net.JoinHostPort(r.host, strconv.Itoa(r.port))
	conn, err := net.DialTimeout("tcp", address, 10*time.Second)
	if err != nil {
		return fmt.Errorf("%w; start the guard, or check --socket-host and --socket-port", err)
	}
	defer conn.Close()
	if err := checkWritable(r.output); err != nil {
		return err
	}
	_, sendErr := conn.Write(r.JSON())
	// No deadline: the guard ends a command that takes too long, and giving up sooner would lose its receipt.
	reply, err := io.ReadAll(io.LimitReader(conn, policy.MaxRequestBytes))
	if len(reply) == 0 {
		return fmt.Errorf("%s gave no reply (%w), and the command may have run; check the guard's log", address, cmp.Or(sendErr, err, io.EOF))
	}
	if err := os.WriteFile(r.output, reply, 0o644); err != nil {
		return fmt.Errorf("%w; the reply was: %s", err, reply)
	}
	return printMeshReply(reply)
}

func printMeshReply(reply []byte) error {
	if rejection, err := signed.ParseRejection(reply); err == nil {
		fmt.Fprintln(os.Stderr, "[FAIL] Rejected:", quote.Text(rejection.Reason))
		if rejection.Detail != nil {
			fmt.Fprintln(os.Stderr, "      ", quote.Text(*rejection.Detail))
		}
		return exitWith(exitFailure)
	}
	receipt, err := signed.ParseReceipt(reply)
	if err != nil {
		return fmt.Errorf("the reply is neither a receipt nor a rejection (%w); check that the port is a guard's", err)
	}
	exitCode := "None"
	if receipt.ExitCode != nil {
		exitCode = strconv.FormatInt(*receipt.ExitCode, 10)
	}
	fmt.Printf("[OK] MediatedExecutionReceipt %s\n     Capability : %s\n     PID        : %d\n     Exit code  : %s\n",
		quote.Text(receipt.ID), quote.Text(receipt.Capability), receipt.PID, exitCode)
	return nil
}
