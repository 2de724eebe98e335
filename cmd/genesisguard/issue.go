package main

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
)

const defaultLifetime = 7 * 24 * time.Hour

// authority is a token and a decision about to be issued.
type authority struct {
	key                                       ed25519.PrivateKey
	issuer, operator, agent, agreement, guard string
	capabilities, constraints                 []string
	uses                                      int64 // 0 is unlimited
	lifetime                                  time.Duration
	identity, decisionDir                     string
}

func issueCommand() *cobra.Command {
	a := authority{lifetime: defaultLifetime}
	var configFile, keyFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "issue",
		Short: "Issue or renew an agent's token and decision",
		Long: `Write token.json and decision.json into an agent's identity directory. Running clients pick them up.

What the flags leave out is taken from the token being replaced, if this key signed it, and then from the
configuration: the issuer and the agent by their keys, every capability that a rule names, and the guard.`,
		Example: `  genesisguard issue --config demo/guard.yaml --identity demo/agents/coder
  genesisguard issue --config demo/guard.yaml --identity demo/agents/coder --capability git.read,files.read --for 1h --uses 100
  genesisguard issue --key keys/operator.key --issuer operator-a --agent agent-a --capability run-python --identity agent-a`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if a.identity = cmp.Or(a.identity, os.Getenv("GENESISGUARD_IDENTITY")); a.identity == "" {
				return usagef("name the agent's directory with --identity")
			}
			if a.lifetime <= 0 || a.uses < 0 || a.uses == 0 && cmd.Flags().Changed("uses") {
				return usagef("--for and --uses must be positive")
			}
			if a.key, err = signed.ReadPrivateKey(cmp.Or(keyFile, filepath.Join(filepath.Dir(configFile), "keys/operator.key"))); err != nil {
				return fmt.Errorf("%w; name the issuer's private key with --key", err)
			}
			a.takeFromOldToken()
			if configFile != "" {
				if err := a.takeFromConfig(configFile); err != nil {
					return err
				}
			}
			if a.issuer == "" || a.agent == "" || len(a.capabilities) == 0 {
				return usagef("give --issuer, --agent and --capability, or a --config that shows them")
			}
			token, decision, err := a.issue()
			if err != nil {
				return err
			}
			return printAuthority(token, decision, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&a.identity, "identity", "", "the agent's `directory` (default $GENESISGUARD_IDENTITY)")
	flags.StringVar(&configFile, "config", "", "the guard's configuration `file`")
	flags.StringVar(&keyFile, "key", "", "`file` with the issuer's private key (default keys/operator.key beside the configuration)")
	flags.StringVar(&a.issuer, "issuer", "", "the `id` of the issuer and operator")
	flags.StringVar(&a.agent, "agent", "", "the agent's `id`")
	flags.StringSliceVar(&a.capabilities, "capability", nil, "a `capability` to give (repeatable)")
	flags.Var((*lifetime)(&a.lifetime), "for", "how long the authority lasts, such as 8h or 30d")
	flags.Int64Var(&a.uses, "uses", 0, "the most commands that the token may run (default no limit)")
	flags.StringVar(&a.agreement, "agreement", "", "the agreement's `id` (default a new one)")
	flags.StringVar(&a.guard, "guard", "", "tie the token to the guard with this `id`")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *authority) issue() (*signed.Token, *signed.Decision, error) {
	now := time.Now()
	from, until, agreement := signed.At(now), signed.At(now.Add(a.lifetime)), cmp.Or(a.agreement, signed.NewID())
	token := &signed.Token{
		ID: signed.NewID(), IssuedAt: from, ExpiresAt: until, Issuer: a.issuer, Bearer: a.agent, AgreementID: agreement,
		Capabilities: a.capabilities, Constraints: a.constraints,
	}
	if a.guard != "" {
		token.Constraints = append(token.Constraints, "guard:"+a.guard)
	}
	if a.uses > 0 {
		token.MaxInvocations = &a.uses
	}
	decision := &signed.Decision{
		ID: signed.NewID(), ContextID: signed.NewID(), AgreementID: agreement, Authorized: true, MadeAt: from, ValidUntil: until,
		Operator: cmp.Or(a.operator, a.issuer),
	}
	token.Sign(a.key, token.Issuer)
	decision.Sign(a.key, decision.Operator)
	if a.decisionDir != "" { // first, so that the guard has it before the agent names it
		if err := replaceFile(filepath.Join(a.decisionDir, decision.ID+".json"), append(decision.JSON(), '\n')); err != nil {
			return nil, nil, err
		}
	}
	if err := os.MkdirAll(a.identity, 0o700); err != nil {
		return nil, nil, err
	}
	if err := replaceFile(filepath.Join(a.identity, "decision.json"), append(decision.JSON(), '\n')); err != nil {
		return nil, nil, err
	}
	return token, decision, replaceFile(filepath.Join(a.identity, "token.json"), append(token.JSON(), '\n'))
}

func printAuthority(token *signed.Token, decision *signed.Decision, asJSON bool) error {
	if asJSON {
		return printJSON(map[string]any{
			"agent_id": token.Bearer, "token_id": token.ID, "decision_id": decision.ID, "agreement_id": token.AgreementID,
			"capabilities": token.Capabilities, "uses": token.MaxInvocations, "expires_at": token.ExpiresAt.Time,
		})
	}
	uses := "no limit"
	if token.MaxInvocations != nil {
		uses = fmt.Sprint(*token.MaxInvocations)
	}
	return printTable([][]string{
		{"Agent:", quote.Word(token.Bearer)}, {"Capabilities:", quote.Argv(token.Capabilities)}, {"Uses:", uses},
		{"Expires:", token.ExpiresAt.Format(time.RFC3339)},
		{"Token:", token.ID}, {"Decision:", decision.ID}, {"Agreement:", quote.Word(token.AgreementID)},
	})
}
