// Package holdview shows holds to the person who answers them. Whatever an agent wrote is shown escaped, and in full.
package holdview

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

// labelWidth is where values begin. A value's further lines begin there too, so none can pass for a label.
const labelWidth = 13

// Describe returns the lines that say all that an approval would cover.
func Describe(h *pb.Hold, stdin []byte) []string {
	var lines []string
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-*s%s", labelWidth, label, value))
		}
	}
	state := strings.ToLower(strings.TrimPrefix(h.GetState().String(), "HOLD_STATE_"))
	add("Hold:", fmt.Sprintf("%s, %s until %s", h.GetId(), state, h.GetExpiresAt().AsTime().Local().Format(time.DateTime)))
	add("Agent:", quote.Word(h.GetAgentId()))
	add("Command:", quote.Argv(h.GetArgv()))
	if h.GetDirectory() == "" {
		add("Directory:", "(an empty one)")
	} else {
		add("Directory:", quote.Word(h.GetDirectory()))
	}
	add("Program:", quote.Word(h.GetExecutable()))
	add("Rule:", quote.Text(h.GetRule()))
	add("Floor:", quote.Text(h.GetFloor()))
	add("Consequence:", h.GetConsequence())
	add("Approvals:", strings.TrimSpace(fmt.Sprintf("%d of %d %s", len(h.GetApprovers()), h.GetApprovalsNeeded(), quote.Argv(h.GetApprovers()))))
	add("Variables:", quote.Argv(h.GetEnvNames()))
	add("Secrets:", quote.Argv(h.GetSecrets()))
	add("Files:", quote.Argv(h.GetFiles()))
	add("Grant:", h.GetGrantId())
	if h.GetDeniedBy() != "" {
		add("Denied:", fmt.Sprintf("by %s: %s", quote.Word(h.GetDeniedBy()), cmp.Or(quote.Text(h.GetDenial()), "no reason given")))
	}
	if h.GetStdinBytes() > 0 {
		add("Input:", fmt.Sprintf("%d bytes", h.GetStdinBytes()))
	}
	for line := range strings.Lines(string(stdin)) {
		add("", "| "+quote.Text(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// Approved says what came of an approval.
func Approved(reply *pb.ApproveHoldResponse) string {
	h, grant := reply.GetHold(), reply.GetGrant()
	switch {
	case grant != nil:
		return fmt.Sprintf("Made grant %s from %s: %d uses, until %s.", grant.GetId(), h.GetId(), grant.GetUsesLeft(), grant.GetExpiresAt().AsTime().Local().Format(time.DateTime))
	case h.GetState() == pb.HoldState_HOLD_STATE_PENDING:
		return fmt.Sprintf("Approved %s. It has %d of %d approvals, and waits for other admins.", h.GetId(), len(h.GetApprovers()), h.GetApprovalsNeeded())
	}
	return fmt.Sprintf("Approved %s. It runs once, when the agent repeats it.", h.GetId())
}
