package meshtcp_test

import (
	"crypto/ed25519"
	"io"
	"net"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const ran = "ran"

func TestMain(m *testing.M) { guardtest.Main(m) }

// port is a guard that serves the JSON protocol, and the authority of its agent coder.
type port struct {
	*guardtest.Site
	address  string
	token    *signed.Token
	decision *signed.Decision
	stop     func()
}

func serve(t *testing.T, yaml string) *port {
	t.Helper()
	p := &port{Site: guardtest.New(t, "port: 0\ndecision_dir: decisions\nallowlist: ['true', 'true -- ...']\n"+yaml)}
	p.token, p.decision = guardtest.Authority("coder", nil)
	p.Write("decisions/"+p.decision.ID+".json", string(p.decision.JSON()), 0o644)
	daemon, stop := p.Serve(server.Options{})
	_, p.address, _ = daemon.Addresses()
	p.stop = stop
	return p
}

func (p *port) request(argv ...string) []byte {
	return sign(unsigned(p.token, p.decision, argv...))
}

func unsigned(token *signed.Token, decision *signed.Decision, argv ...string) *signed.Request {
	return &signed.Request{
		ID: signed.NewID(), Agent: token.Bearer, Capability: "run", DecisionID: decision.ID, TokenID: &token.ID, Token: token,
		Command: argv, RequestedAt: signed.At(time.Now()),
	}
}

func sign(r *signed.Request) []byte {
	r.Sign(guardtest.Key(r.Agent), r.Agent)
	return r.JSON()
}

func dial(t testing.TB, address string) *net.TCPConn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	guardtest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	guardtest.Must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn.(*net.TCPConn)
}

// exchange does as Genesis Mesh's client does: it writes, keeps its side open, and reads to the end.
func exchange(t testing.TB, address string, request []byte) []byte {
	t.Helper()
	conn := dial(t, address)
	defer conn.Close()
	_, _ = conn.Write(request) // a guard may answer before it has read all
	return replyOn(conn)
}

func replyOn(conn net.Conn) []byte {
	reply, _ := io.ReadAll(conn) // a reset leaves a reply that outcome does not know
	return reply
}

// outcome is ran for a receipt that the guard signed, and otherwise the rejection's reason.
func outcome(reply []byte) string {
	if _, err := signed.VerifyReceipt(reply, guardKeys); err == nil {
		return ran
	}
	if rejection, err := signed.ParseRejection(reply); err == nil {
		return rejection.Reason
	}
	return "the reply `" + string(reply) + "`"
}

var guardKeys = []ed25519.PublicKey{guardtest.PublicKey("guard")}

func expect(t testing.TB, what string, reply []byte, want string) {
	t.Helper()
	if got := outcome(reply); got != want {
		t.Errorf("%s: want %s, got %s: %.500s", what, want, got, reply)
	}
}

func detail(t testing.TB, reply []byte) string {
	t.Helper()
	rejection, err := signed.ParseRejection(reply)
	guardtest.Must(t, err)
	return *rejection.Detail
}
