package examples_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

// remote is a git server on loopback, of which the site's workspace is a clone.
type remote struct {
	*site
	url, repository string
	credential      string // as the header has it

	mu     sync.Mutex
	strays []string // requests that brought the credential to another repository, or with a header of the agent's
}

func (s *site) newRemote() *remote {
	root, git := testkit.Dir(s.T), testkit.Program(s.T, "git")
	r := &remote{site: s, repository: root + "/team/app.git", credential: base64.StdEncoding.EncodeToString([]byte("agent:made-up-git-token"))}
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=agent"}}
	address := s.serveTLS(func(w http.ResponseWriter, request *http.Request) {
		known := request.Header.Get("Authorization") == "Basic "+r.credential
		if known && (!strings.HasPrefix(request.URL.Path, "/team/app.git/") || request.Header.Get("X-Planted") != "") {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.strays = append(r.strays, request.URL.Path)
		}
		if !known {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(request.Body) // CGI takes no chunks
		request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, request)
	})
	r.url = "https://" + address + "/team/app.git"
	s.Write("workspace/README.md", "Helo\n", 0o644)
	r.shell(`git init -q --bare -b main "$1"; git init -q -b main; git add .; git commit -qm First
		git remote add origin "$1"; git push -qu origin main; git remote set-url origin "$2"`, r.repository, r.url)
	s.Write("secrets/git-token", "Authorization: Basic "+r.credential+"\n", 0o600)
	s.copy("git.yaml", "git.yaml")
	s.copy("git-push.yaml", "git-push.yaml", "git.example.com:443", address, "git.example.com", address, "/usr/lib/git-core", r.shell("git --exec-path"))
	return r
}

func (r *remote) policy() string {
	return `include: [./git.yaml, ./git-push.yaml]
secrets: {git-token: {file: secrets/git-token, redact: ['Basic (\S+)']}}
override: {"push*": {` + r.runAs() + ` env: {GIT_SSL_CAINFO: $DIR/tools/ca.pem}, sandbox: {read: [tools/ca.pem]}}}
`
}

// shell works in the workspace without the guard, as an agent can that writes .git itself.
func (r *remote) shell(script string, args ...string) string {
	r.T.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = r.Workspace
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_SSL_CAINFO=" + r.Path("tools/ca.pem"),
		"GIT_CONFIG_GLOBAL=" + r.Write("tools/gitconfig", "[user]\nname=Test\nemail=test@example.com\n[safe]\ndirectory=*\n", 0o644),
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("%s: %v: %s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// tip returns the subject of the server's main.
func (r *remote) tip() string { return r.shell(`git -C "$1" log -1 --format=%s main`, r.repository) }

func (r *remote) pendingHolds() []*pb.Hold {
	reply, err := r.Admin("admin").ListHolds(r.T.Context(), &pb.ListHoldsRequest{})
	must(r.T, err)
	return reply.GetHolds()
}

func (r *remote) approve(hold *pb.Hold) {
	_, err := r.Admin("admin").ApproveHold(r.T.Context(), &pb.ApproveHoldRequest{Id: hold.GetId()})
	must(r.T, err)
}

// grantPushes lets every plain push run at once.
func (r *remote) grantPushes() {
	_, err := r.Admin("admin").AddGrant(r.T.Context(), &pb.AddGrantRequest{AgentId: "coder", Rule: "push", Uses: 100})
	must(r.T, err)
}
