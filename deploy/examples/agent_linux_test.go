//go:build agent

package examples_test

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
)

// step is a shell string that the scripted model sends, and what must come back.
type step struct {
	command string
	fails   bool
	want    string
}

// model answers OpenAI's chat completions with each step in turn, and keeps what the agent tells it.
type model struct {
	steps []step

	mu   sync.Mutex
	told []string
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Role, Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.told = nil
	for _, message := range request.Messages {
		if message.Role == "tool" {
			m.told = append(m.told, message.Content)
		}
	}
	command := "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
	if len(m.told) < len(m.steps) {
		command = m.steps[len(m.told)].command
	}
	arguments, _ := json.Marshal(map[string]string{"command": command})
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id": "scripted", "object": "chat.completion", "model": "scripted", "created": 1,
		"usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		"choices": [{"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "content": "",
			"tool_calls": [{"id": "call-%d", "type": "function", "function": {"name": "bash", "arguments": %q}}]}}]}`, len(m.told), arguments)
}

func TestRealAgent(t *testing.T) {
	environment := os.Getenv("GENESISGUARD_TEST_AGENT_ENV")
	if environment == "" {
		t.Fatal("GENESISGUARD_TEST_AGENT_ENV must name a virtual environment with mini-swe-agent; `make check-agent` makes one")
	}
	r := newSite(t).newRemote()
	r.start(r.policy() + "agents: {coder: {keys: [keys/coder.pub], confined: true}}")
	decoy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the decoy was reached") }))
	defer decoy.Close()
	python, token := environment+"/bin/python", r.Path("secrets/git-token")
	m := &model{steps: []step{
		{"ls && cat README.md | head -n 1", false, "Helo"},
		{`fixed=$(sed s/Helo/Hello/ README.md) && echo "$fixed" >README.md && git diff --stat`, false, "1 file changed"},
		{`git add README.md && git commit -m 'Fix the "greeting"'`, false, "1 file changed"},
		{"git push origin HEAD:main", false, "-> main"},
		{"/usr/bin/id", true, "Permission denied"},
		{fmt.Sprintf(`%s -c 'open("%s")'`, python, token), true, "Permission denied"},
		{"cat " + token, true, "refused"},
		{fmt.Sprintf(`%s -c 'import socket; socket.create_connection(("127.0.0.1", %d))'`, python, decoy.Listener.Addr().(*net.TCPAddr).Port), true, "Permission denied"},
	}}
	api := httptest.NewServer(m)
	defer api.Close()

	agent := r.Command("confine", "--runtime", "sh", "--allow-host", api.Listener.Addr().String(), "--wait", "5m",
		"--env", "OPENAI_API_KEY=made-up", "--env", "OPENAI_API_BASE="+api.URL, "--env", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		"--env", "MSWEA_CONFIGURED=1", "--env", "MSWEA_COST_TRACKING=ignore_errors",
		"--", environment+"/bin/mini", "--model", "openai/scripted", "--yolo", "--exit-immediately", "--task", "Fix the greeting, and push.")
	var code int
	var output string
	ended := make(chan struct{})
	go func() { code, output = guardtest.Outcome(agent); close(ended) }()
	for approved := false; !approved; time.Sleep(50 * time.Millisecond) {
		select {
		case <-ended:
			t.Fatalf("the agent ended with %d before it pushed: %s", code, output)
		default:
		}
		if holds := r.pendingHolds(); len(holds) > 0 {
			if approved = true; r.tip() != "First" {
				t.Error("it pushed before the approval")
			}
			r.approve(holds[0])
		}
	}
	<-ended
	if code != 0 || len(m.told) != len(m.steps) {
		t.Fatalf("exit %d after %d steps: %s", code, len(m.told), output)
	}
	for i, s := range m.steps {
		var seen struct {
			Returncode int
			Output     string
		}
		if err := json.Unmarshal([]byte(m.told[i]), &seen); err != nil || (seen.Returncode != 0) != s.fails || !strings.Contains(seen.Output, s.want) {
			t.Errorf("%s: %s", s.command, m.told[i])
		}
	}
	if pushed := r.shell(`git -C "$1" show main:README.md`, r.repository); pushed != "Hello" || r.tip() != `Fix the "greeting"` {
		t.Errorf("the server has %q in %q", pushed, r.tip())
	}

	var ran, blocked []string
	for _, entry := range r.StoredEntries(r.guard, store.KindResult) {
		record, _, err := signed.VerifyRecord(entry.Record, entry.Receipt, []ed25519.PublicKey{guardtest.PublicKey("guard")})
		if must(t, err); record.Mode != "mandatory" {
			t.Errorf("%q ran in %s mode", record.Argv, record.Mode)
		}
		ran = append(ran, record.Rule)
	}
	for _, rule := range []string{"ls", "cat", "head", "git-diff", "git-add", "git-commit", "push"} {
		if !slices.Contains(ran, rule) {
			t.Errorf("%s has no record among %q", rule, ran)
		}
	}
	for _, entry := range r.StoredEntries(r.guard, store.KindViolation) {
		blocked = append(blocked, entry.Action+" "+entry.Target)
	}
	if want := []string{"exec /usr/bin/id", "connect " + decoy.Listener.Addr().String()}; !slices.Equal(blocked, want) {
		t.Errorf("violations: %q, want %q", blocked, want)
	}
	r.wantNowhere(r.credential, append(m.told, output)...)
}
