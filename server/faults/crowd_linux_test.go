package faults

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const (
	crowdSize  = 32
	tokenUses  = 5
	grantUses  = 3
	crowdPause = 20 * time.Millisecond
	// fewRunners puts the queue in play too.
	fewRunners = "max_commands: 8"
)

// crowd is 32 clients that race for small budgets, approvals and grants, and an admin who hands those out.
// It remembers all that the guard has acknowledged.
type crowd struct {
	site
	stopping atomic.Bool
	work     sync.WaitGroup
	budgeted atomic.Pointer[client.Credentials]
	answers  atomic.Int64 // with a record

	mu          sync.Mutex
	records     map[string]string // by request id, as digests
	actions     []string          // holds approved and grants made
	checkpoints []string
	reasons     map[string]int
}

func (s site) crowd() *crowd {
	c := &crowd{site: s, records: map[string]string{}, reasons: map[string]int{}}
	c.renewBudget()
	for i := range crowdSize {
		identity := client.IdentityDir(s.Identity("coder"))
		if i%4 == 0 {
			identity = func() (client.Credentials, error) { return *c.budgeted.Load(), nil }
		}
		agent, err := client.Dial(client.Config{Socket: s.Socket, Identity: identity, GuardKeys: guardKeys})
		must(s.T, err)
		c.work.Go(func() {
			defer agent.Close()
			c.ask(agent, i)
		})
	}
	conn := s.Conn(guardtest.Bearer("admin"))
	c.work.Go(func() { c.administer(conn) })
	s.T.Cleanup(c.stop)
	return c
}

func (c *crowd) renewBudget() {
	token, decision := guardtest.Authority("other", guardtest.Budget(tokenUses))
	c.budgeted.Store(&client.Credentials{Agent: "other", Key: guardtest.Key("other"), Token: token.JSON(), Decision: decision.JSON()})
}

func (c *crowd) ask(agent *client.Client, number int) {
	choose, rules := random(number), []string{"plain", "plain", "plain", "forks", "leased", "granted", "granted", "held", "held"}
	for n := 0; !c.stopping.Load(); n++ {
		rule := rules[choose.IntN(len(rules))]
		command := c.mark(rule, fmt.Sprintf("%d-%d", number, n))
		if rule == "held" || rule == "granted" { // the same content, so that callers race for one approval
			command.Argv[2] = fmt.Sprint(rule, choose.IntN(2))
		}
		if choose.IntN(3) == 0 {
			command.OnStart = func() {} // makes it a streaming call
		}
		for c.T.Context().Err() == nil && !c.settled(agent, command) {
			time.Sleep(3 * crowdPause)
		}
	}
}

// settled makes one attempt. A command with no clear answer is sent again under the same request id.
func (c *crowd) settled(agent *client.Client, command client.Command) bool {
	result, err := agent.Run(c.T.Context(), command)
	_, lost := errors.AsType[*client.LostError](err)
	reason := guardtest.Reason(err)
	if lost || errors.Is(err, client.ErrUnreachable) || c.T.Context().Err() != nil {
		return false
	}
	if refusal, is := errors.AsType[*client.RefusedError](err); is {
		result = refusal.Result
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reasons[reason]++
	switch {
	case err == nil && (result.ExitCode != 0 || string(result.Stdout) != "ran "+command.Argv[2]+"\n"):
		c.T.Errorf("%s: exit %d, %q, %q", command.RequestID, result.ExitCode, result.Stdout, result.Stderr)
	case result != nil:
		c.records[command.RequestID] = digestOf(result.Record)
		c.answers.Add(1)
	case reason == "token_budget_exhausted":
		c.renewBudget()
	case !slices.Contains([]string{"held", "storage_failed", "guard_busy"}, reason):
		c.T.Errorf("%s: %v", command.RequestID, err)
	}
	return reason != "storage_failed"
}

func digestOf(record *signed.Record) string { return signed.Digest(record.JSON()) }

func (c *crowd) administer(conn *grpc.ClientConn) {
	admin, verifier := pb.NewAdminServiceClient(conn), pb.NewVerifyServiceClient(conn)
	for ctx, once := c.T.Context(), grpc.WaitForReady(false); !c.stopping.Load(); time.Sleep(crowdPause) {
		conn.ResetConnectBackoff()
		if reply, err := verifier.GetCheckpoint(ctx, &pb.GetCheckpointRequest{}, once); err == nil {
			c.checkpoints = append(c.checkpoints, reply.GetCheckpoint())
		}
		holds, _ := admin.ListHolds(ctx, &pb.ListHoldsRequest{}, once)
		for _, hold := range holds.GetHolds() {
			request := &pb.ApproveHoldRequest{Id: hold.GetId()}
			if hold.GetRule() == "granted" {
				request.Uses = grantUses
			}
			if reply, err := admin.ApproveHold(ctx, request, once); err == nil {
				c.actions = append(c.actions, reply.GetHold().GetId()+reply.GetGrant().GetId())
			}
		}
	}
}

// await returns once that many more commands have been answered with a record.
func (c *crowd) await(more int) {
	c.T.Helper()
	goal := c.answers.Load() + int64(more)
	testkit.Eventually(c.T, "commands are answered", func() bool { return c.answers.Load() >= goal })
}

func (c *crowd) seen(reason string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reasons[reason]
}

// stop lets each client get the answer that it is waiting for.
func (c *crowd) stop() {
	c.stopping.Store(true)
	c.work.Wait()
}
