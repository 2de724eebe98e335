package server_test

import (
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestAFailedReloadKeepsTheOldPolicy(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	site.Serve(server.Options{})
	agent := site.Client("coder")
	for yaml, want := range map[string]string{
		"allowlist: [false]\nalowlist: []":      "guard.yaml:2",
		"allowlist: [false]\nsocket: else.sock": "only with a restart",
		"allowlist: [false]\nstate_dir: else":   "only with a restart",
	} {
		site.Configure(yaml)
		if _, err := site.Admin("admin").Reload(t.Context(), &pb.ReloadRequest{}); !strings.Contains(status.Convert(err).Message(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
		guardtest.Expect(t, agent, site.In("true"), "")
	}
	site.Configure("allowlist: [false]")
	_, err := site.Admin("admin").Reload(t.Context(), &pb.ReloadRequest{})
	guardtest.Must(t, err)
	guardtest.Expect(t, agent, site.In("true"), policy.CommandNotInAllowlist)
	guardtest.Expect(t, agent, site.In("false"), "")
}

func TestChangedKeysArePickedUpAndAHalfEditedFileIsNot(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, "allowlist: [true]")
	site.Serve(server.Options{})
	agent := site.Client("coder")
	guardtest.Expect(t, agent, site.In("true"), "")
	site.Configure("allowlist: [false]")
	site.Write("keys/guard.key", string(signed.FormatPrivateKey(guardtest.Key("new"), "")), 0o600)
	testkit.Eventually(t, "the new key signs", func() bool {
		return guardtest.Expect(t, agent, site.In("true"), "").Receipt.Verify(guardtest.PublicKey("new")) == nil
	})
}

func TestTheSocketIsTakenOnlyFromAGuardThatIsGone(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	first := site.Start()
	second := func(socket string) error {
		_, err := server.Start(config.Source{File: site.Config, Flags: config.Flags{StateDir: site.Path("state2"), Socket: socket}}, server.Options{})
		return err
	}
	for socket, want := range map[string]string{
		site.Socket: "another guard is listening", site.Write("notes", "kept", 0o644): "no socket", site.Path(strings.Repeat("x", 108)): "at most 107 bytes",
	} {
		if err := second(socket); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	guardtest.Expect(t, site.Client("coder"), site.In("true"), "")
	first.Stop(syscall.SIGKILL)
	site.Serve(server.Options{})
	if guardtest.Expect(t, site.Client("coder"), site.In("true"), ""); site.Read("notes") != "kept" {
		t.Error("a file was replaced")
	}
}

func TestSilentClientsAreDropped(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, "allowlist: [true]")
	site.Serve(server.Options{})
	silent, err := net.Dial("unix", site.Socket)
	guardtest.Must(t, err)
	defer silent.Close()
	stream, err := pb.NewMediateServiceClient(site.Conn("")).ExecuteStream(t.Context())
	guardtest.Must(t, err)
	guardtest.Must(t, silent.SetDeadline(time.Now().Add(2*time.Minute)))
	if _, err := io.ReadAll(silent); err != nil {
		t.Errorf("a connection that never spoke: %v", err)
	}
	if _, err := stream.Recv(); status.Code(err) != codes.Canceled {
		t.Errorf("a call that never came: %v", err)
	}
}

func TestAPanicIsLoggedAndNotShownToTheCaller(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	core, logs := observer.New(zap.DebugLevel)
	site.Serve(server.Options{Options: guard.Options{Log: zap.New(core), Answered: func(result *guard.Result, _ time.Duration) {
		if result.Status == guard.Refused {
			panic("an inner detail")
		}
	}}})
	agent := site.Client("coder")
	if _, err := agent.Run(t.Context(), site.In("false")); status.Code(err) != codes.Internal || strings.Contains(err.Error(), "inner") {
		t.Error(err)
	}
	guardtest.Expect(t, agent, site.In("true"), "")
	if logs.FilterMessage("a call panicked").Len() != 1 || logs.FilterField(zap.Uint32("peer.uid", uint32(os.Geteuid()))).Len() < 2 {
		t.Error(logs.All())
	}
}
