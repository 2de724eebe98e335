//go:build dist

package systemd_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// unit is the settings of the installed service, its drop-ins and its socket.
type unit map[string][]string

// Each setting is in one of these lists, so that a new one cannot go untested unnoticed.
var (
	applied = strings.Fields(`Type User LoadCredential ExecStart ExecReload StateDirectory StateDirectoryMode NoNewPrivileges
		CapabilityBoundingSet ProtectSystem ReadWritePaths PrivateTmp ProtectKernelTunables RestrictNamespaces RestrictAddressFamilies
		SystemCallFilter SystemCallErrorNumber ListenStream SocketMode`)
	onlyVerified = strings.Fields(`Description Documentation Requires After WantedBy Also Restart KillMode TimeoutStopSec OOMPolicy
		PrivateDevices ProtectClock ProtectControlGroups ProtectHostname ProtectKernelLogs ProtectKernelModules LockPersonality
		RestrictRealtime SystemCallArchitectures`)
)

func readUnit(sh deploytest.Shell) unit {
	u := unit{}
	for line := range strings.Lines(sh.Run("cat /usr/lib/systemd/system/genesisguard.*; cat /etc/systemd/system/genesisguard.service.d/* 2>/dev/null || true")) {
		if key, value, isSetting := strings.Cut(strings.TrimSpace(line), "="); isSetting && key[0] != '#' {
			if u[key] = append(u[key], value); !slices.Contains(applied, key) && !slices.Contains(onlyVerified, key) {
				sh.T.Fatalf("the test does not know %s", key)
			}
		}
	}
	return u
}

func (u unit) last(key string) string    { return u[key][len(u[key])-1] }
func (u unit) words(key string) []string { return strings.Fields(strings.Join(u[key], " ")) }

const credentials = "/run/credentials/genesisguard.service"

// launcher is a script that does what systemd does before ExecStart.
func (u unit) launcher(sh deploytest.Shell) string {
	user, state := u.last("User"), "/var/lib/"+u.last("StateDirectory")
	lines := []string{
		"mkdir -p " + credentials + " " + state, "chown -R " + user + ": " + state, "chmod " + u.last("StateDirectoryMode") + " " + state,
		"mount -t tmpfs -o mode=0500 tmpfs " + credentials,
	}
	for _, credential := range u["LoadCredential"] {
		name, path, _ := strings.Cut(credential, ":")
		lines = append(lines, "install -m 400 "+path+" "+credentials+"/"+name, "setfacl -m u:"+user+":r "+credentials+"/"+name)
	}
	lines = append(lines, "setfacl -m u:"+user+":rx "+credentials, "mount -t tmpfs tmpfs /tmp", "mount -t tmpfs tmpfs /var/tmp")
	for _, path := range append(u.words("ReadWritePaths"), state, "/proc/sys") {
		lines = append(lines, "mount --bind "+strings.TrimPrefix(path, "-")+" "+strings.TrimPrefix(path, "-"))
	}
	for _, path := range []string{credentials, "/proc/sys", "/run", "/"} {
		lines = append(lines, "mount -o remount,bind,ro "+path)
	}
	bounds := strings.ReplaceAll(strings.ToLower(strings.Join(append([]string{"-all"}, u.words("CapabilityBoundingSet")...), ",")), "cap_", "+")
	return strings.Join(append(lines, "export CREDENTIALS_DIRECTORY="+credentials, "cd /",
		"exec setpriv --reuid "+user+" --regid "+user+" --init-groups --no-new-privs --bounding-set "+bounds+
			" /test under-filter '"+u.filter(sh)+"' "+u.last("ExecStart")), "\n")
}

// service is the guard, as systemd-socket-activate starts it on the first call.
type service struct {
	*exec.Cmd
	sh      deploytest.Shell
	log     string
	notices *net.UnixConn
}

func (u unit) listen(sh deploytest.Shell) *service {
	t, socket, dir := sh.T, u.last("ListenStream"), "/run/test-"+filepath.Base(testkit.Dir(sh.T))
	sh.Run("rm -f " + socket + " && mkdir " + dir)
	notices, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: dir + "/notify"})
	guardtest.Must(t, err)
	guardtest.Must(t, os.WriteFile(dir+"/launcher", []byte(u.launcher(sh)), 0o644))
	log, err := os.Create(dir + "/log")
	guardtest.Must(t, err)
	defer log.Close()
	s := &service{sh: sh, log: log.Name(), notices: notices, Cmd: exec.Command("systemd-socket-activate", "--listen", socket,
		"--setenv", "NOTIFY_SOCKET="+dir+"/notify", "sh", "-e", dir+"/launcher")}
	s.Env, s.Stdout, s.Stderr = []string{"PATH=/usr/sbin:/usr/bin"}, log, log
	s.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	guardtest.Must(t, s.Start())
	t.Cleanup(func() {
		_, _, _ = s.Process.Kill(), s.Wait(), notices.Close()
		if t.Failed() {
			t.Logf("the service said:\n%s", deploytest.Read(t, s.log))
		}
	})
	testkit.Eventually(t, "the socket listens", func() bool { return strings.Contains(deploytest.Read(t, s.log), "Listening on") })
	sh.Run("chmod 666 " + dir + "/notify && chmod " + u.last("SocketMode") + " " + socket)
	return s
}

func (s *service) awaitNotice(want string) {
	s.sh.T.Helper()
	guardtest.Must(s.sh.T, s.notices.SetReadDeadline(time.Now().Add(time.Minute)))
	for notice := make([]byte, 256); ; {
		n, err := s.notices.Read(notice)
		if guardtest.Must(s.sh.T, err); string(notice[:n]) == want {
			return
		}
	}
}
