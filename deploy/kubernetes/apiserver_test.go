//go:build kubernetes

package kubernetes_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	guardtest.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func background(sh deploytest.Shell, format string, args ...any) {
	argv := strings.Fields(fmt.Sprintf(format, args...))
	cmd := exec.CommandContext(sh.T.Context(), testkit.Program(sh.T, argv[0]), argv[1:]...)
	var log strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = sh.Dir, []string{}, &log, &log
	guardtest.Must(sh.T, cmd.Start())
	sh.T.Cleanup(func() {
		if _ = cmd.Wait(); sh.T.Failed() {
			sh.T.Logf("%s said, in the end:\n%s", argv[0], log.String()[max(0, log.Len()-2000):])
		}
	})
}

func until(sh deploytest.Shell, script string) {
	sh.T.Helper()
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
		if _, err := sh.Try(script); err == nil {
			return
		}
	}
	sh.Run(script)
}

// startCluster runs a control plane on loopback, with no nodes.
func startCluster(t *testing.T) deploytest.Shell {
	sh := withBinary(t)
	sh.Env = append(sh.Env, "KUBECONFIG="+sh.Dir+"/kubeconfig", "HOME="+sh.Dir)
	etcd, peers, api := freePort(t), freePort(t), freePort(t)
	background(sh, "etcd --data-dir etcd --listen-client-urls http://127.0.0.1:%d --advertise-client-urls http://127.0.0.1:%[1]d --listen-peer-urls http://127.0.0.1:%d "+
		"--initial-advertise-peer-urls http://127.0.0.1:%[2]d --initial-cluster default=http://127.0.0.1:%[2]d", etcd, peers)
	sh.Run("echo made-up-token,admin,1,system:masters > tokens && openssl genrsa -out accounts.key 2048")
	background(sh, "kube-apiserver --etcd-servers http://127.0.0.1:%d --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port %d --cert-dir certs "+
		"--endpoint-reconciler-type none --token-auth-file tokens --authorization-mode RBAC --service-cluster-ip-range 192.0.2.0/24 "+
		"--service-account-issuer test --service-account-key-file accounts.key --service-account-signing-key-file accounts.key", etcd, api)
	until(sh, "test -s certs/apiserver.crt")
	sh.Run(fmt.Sprintf(`kubectl config set-cluster test --server https://127.0.0.1:%d --certificate-authority certs/apiserver.crt
		kubectl config set-credentials admin --token made-up-token
		kubectl config set-context test --cluster test --user admin --namespace agents
		kubectl config use-context test`, api))
	until(sh, "kubectl get --raw /readyz")
	background(sh, "kube-controller-manager --kubeconfig kubeconfig --controllers statefulset,serviceaccount --leader-elect=false --secure-port 0")
	return sh
}

func TestAPIServerTakesTheManifest(t *testing.T) {
	sh := startCluster(t)
	guardtest.Must(t, os.Symlink(deploytest.Checkout(t, "deploy"), sh.Dir+"/deploy"))
	sh.Run("kubectl create namespace agents && kubectl label namespace agents pod-security.kubernetes.io/enforce=restricted pod-security.kubernetes.io/warn=restricted")
	until(sh, "kubectl get serviceaccount default")
	if output := sh.Run(deploytest.Block(t, "kubectl apply"), "statefulset.apps/agent created"); strings.Contains(output, "Warning") {
		t.Errorf("the server warns:\n%s", output)
	}
	until(sh, "kubectl get pod/agent-0 pod/agent-1 pvc/state-agent-0 pvc/state-agent-1")

	for edit, complaint := range map[string]string{
		"s/fsGroupChangePolicy/fsGroupPolicy/":      "unknown field",
		"s/runAsNonRoot: true/runAsNonRoot: false/": "would violate PodSecurity",
	} {
		sh.Fail("sed '"+edit+"' deploy/kubernetes/agent.yaml | kubectl replace --dry-run=server --warnings-as-errors -f -", complaint)
	}
}
