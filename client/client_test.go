package client_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const rules = `
defaults: {capability: run, args: {script: {text: true}}}
rules:
  - {name: sh, command: "sh -c {script}", stdin: true, consequence: reversible}
  - {name: deaf, command: "sh -ec {script}", consequence: reversible}
  - {name: ask, command: "sh -uc {script}", stdin: true, consequence: recoverable}
`

func serve(t *testing.T) (*guardtest.Site, *client.Client) {
	t.Parallel()
	site := guardtest.New(t, rules)
	site.Serve(server.Options{})
	return site, site.Client("coder")
}

func TestStreamsCarryEveryByteBothWays(t *testing.T) {
	site, c := serve(t)
	input := bytes.Repeat([]byte("\x00\xff\xfe odd bytes \r\n"), 400_000)
	var stdout bytes.Buffer
	command := site.In("sh", "-c", "cat; echo done >&2; exit 7")
	command.Stdin, command.Stdout = bytes.NewReader(input), &stdout
	result := guardtest.Expect(t, c, command, "")
	if !bytes.Equal(stdout.Bytes(), input) || string(result.Stderr) != "done\n" || result.ExitCode != 7 || result.StdoutTruncated {
		t.Errorf("%d of %d bytes, and %+v", stdout.Len(), len(input), result)
	}
	command.Stdin, command.Stdout = bytes.NewReader(input), nil
	if result := guardtest.Expect(t, c, command, ""); len(result.Stdout) != 1<<20 || !result.StdoutTruncated {
		t.Errorf("%d bytes were kept, truncated: %v", len(result.Stdout), result.StdoutTruncated)
	}
}

func TestInputIsReadOnlyForARuleThatTakesItAndNeverAwaited(t *testing.T) {
	site, c := serve(t)
	unread := strings.NewReader("text")
	command := site.In("sh", "-ec", "cat")
	command.Stdin = unread
	if result := guardtest.Expect(t, c, command, ""); len(result.Stdout) > 0 || unread.Len() != 4 {
		t.Errorf("%q", result.Stdout)
	}
	command.Stdin, command.Input = nil, []byte("text")
	guardtest.Expect(t, c, command, "stdin_not_allowed")

	endless, writer := io.Pipe()
	defer writer.Close()
	command = site.In("sh", "-c", "true")
	command.Stdin = endless
	guardtest.Expect(t, c, command, "")
}

func TestInputThatBreaksOffDoesNotLookWhole(t *testing.T) {
	site, c := serve(t)
	broken := errors.New("the disk is gone")
	command := site.In("sh", "-c", "cat && touch whole")
	command.Stdin, command.RequestID = io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)), "broken"
	if _, err := c.Run(t.Context(), command); !errors.Is(err, broken) {
		t.Fatal(err)
	}
	_, err := c.Result(t.Context(), "broken")
	if _, missing := os.Stat(site.Path("workspace/whole")); missing == nil || guardtest.Reason(err) != "subprocess_blocked" {
		t.Error(missing, err)
	}
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) { return len(buffer), nil }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestASignalDoesNotWaitBehindUnreadInput(t *testing.T) {
	site, c := serve(t)
	signals := make(chan os.Signal, 1)
	command := site.In("sh", "-c", "trap 'exit 9' USR1; sleep 0.3; echo ready; while :; do sleep 0.01; done")
	command.Stdin, command.Signals = zeros{}, signals
	command.Stdout = writerFunc(func(data []byte) (int, error) {
		signals <- syscall.SIGUSR1
		return len(data), nil
	})
	if result := guardtest.Expect(t, c, command, ""); result.ExitCode != 9 {
		t.Error(result.ExitCode)
	}
}

func TestAWriterThatFailsIsABrokenPipe(t *testing.T) {
	site, c := serve(t)
	command := site.In("sh", "-c", "exec yes")
	command.Stdout = writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
	if result := guardtest.Expect(t, c, command, ""); result.ExitCode != -int(syscall.SIGPIPE) || !result.StdoutTruncated {
		t.Errorf("%+v", result)
	}
}

func TestEndingTheContextEndsTheCommand(t *testing.T) {
	site, c := serve(t)
	ctx, cancel := context.WithCancel(t.Context())
	command := site.In("sh", "-c", "sleep 1000")
	command.RequestID, command.OnStart = "long", cancel
	if _, err := c.Run(ctx, command); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	_, err := c.Result(t.Context(), "long")
	if refusal, _ := errors.AsType[*client.RefusedError](err); refusal == nil || refusal.Result.Record.Outcome != signed.OutcomeCancelled {
		t.Error(err)
	}
}

func TestAWaitOutlastsAKilledGuardAndItsToken(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, rules)
	guard := site.Start()
	old, _ := site.Issue("coder", nil)
	holds, results := make(chan string, 1), make(chan string)
	command := site.In("sh", "-uc", "tee -a runs")
	command.Stdin, command.Wait, command.OnHold = strings.NewReader("once\n"), time.Hour, func(held *client.HeldError) { holds <- held.HoldID }
	c := site.Client("coder")
	go func() {
		_, err := c.Run(t.Context(), command)
		results <- guardtest.Reason(err)
	}()
	id := <-holds
	guard.Stop(syscall.SIGKILL)
	site.Issue("coder", nil)
	site.Start()
	admin := site.Admin("admin")
	_, err := admin.Revoke(t.Context(), &pb.RevokeRequest{Target: &pb.RevokeRequest_TokenId{TokenId: old.ID}})
	guardtest.Must(t, err)
	if shown, err := admin.GetHold(t.Context(), &pb.GetHoldRequest{Id: id}); string(shown.GetStdin()) != "once\n" {
		t.Error(shown, err)
	}
	_, err = admin.ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: id})
	guardtest.Must(t, err)
	if reason := <-results; reason != "" || site.Read("workspace/runs") != "once\n" {
		t.Error(reason, site.Read("workspace/runs"))
	}
}

func TestAWaitEndsInADenialOrAsStillHeld(t *testing.T) {
	site, c := serve(t)
	command := site.In("sh", "-uc", "true")
	command.Wait = 20 * time.Millisecond
	guardtest.Expect(t, c, command, "held")
	command.Wait, command.OnHold = time.Hour, func(held *client.HeldError) {
		_, err := site.Admin("admin").DenyHold(t.Context(), &pb.DenyHoldRequest{Id: held.HoldID, Reason: "too late"})
		guardtest.Must(t, err)
	}
	if _, err := c.Run(t.Context(), command); guardtest.Reason(err) != "approval_denied" || !strings.Contains(err.Error(), "too late") {
		t.Error(err)
	}
}

func TestAGuardThatIsAwayIsToldFromOneThatWentAway(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, rules)
	c, err := client.Dial(client.Config{Socket: site.Socket, Identity: client.IdentityDir(site.Identity("coder")), Patience: time.Second})
	guardtest.Must(t, err)
	defer c.Close()
	command := site.In("sh", "-c", "echo >> runs; sleep 1000")
	if _, err := c.Run(t.Context(), command); !errors.Is(err, client.ErrUnreachable) {
		t.Fatal(err)
	}
	guard := site.Start()
	command.OnStart = func() {
		testkit.Eventually(t, "the command runs", func() bool { return site.Read("workspace/runs") != "" })
		guard.Stop(syscall.SIGKILL)
	}
	_, err = c.Run(t.Context(), command)
	lost, _ := errors.AsType[*client.LostError](err)
	if lost == nil {
		t.Fatal(err)
	}
	site.Start()
	command.RequestID = lost.RequestID
	if result := guardtest.Expect(t, c, command, "subprocess_blocked"); result.Record.Outcome != signed.OutcomeUnknown || site.Read("workspace/runs") != "\n" {
		t.Errorf("%s", result.Record.JSON())
	}
}

func TestPinnedKeysAreTheOnlyOnesBelieved(t *testing.T) {
	site, _ := serve(t)
	for name, trusted := range map[string]bool{"guard": true, "other": false} {
		c, err := client.Dial(client.Config{Socket: site.Socket, Identity: client.IdentityDir(site.Identity("coder")), GuardKeys: []ed25519.PublicKey{guardtest.PublicKey(name)}})
		guardtest.Must(t, err)
		if _, err := c.Run(t.Context(), site.In("sh", "-c", "true")); (err == nil) != trusted || errors.Is(err, client.ErrUnverified) == trusted {
			t.Errorf("%s: %v", name, err)
		}
		guardtest.Must(t, c.Close())
	}
}

func TestRulesAreThoseOfTheTokensCapabilities(t *testing.T) {
	t.Parallel()
	yaml := "rules:\n  - {name: hidden, capability: secret, command: 'true', consequence: reversible}\n"
	for i := range 450 {
		yaml += fmt.Sprintf("  - {name: r%d, capability: run, command: echo %d, consequence: reversible}\n", i, i)
	}
	site := guardtest.New(t, yaml)
	site.Serve(server.Options{})
	if listed, err := site.Client("coder").Rules(t.Context()); len(listed) != 450 || listed[449].GetName() != "r449" {
		t.Error(len(listed), err)
	}
}
