//go:build dist

package deploy_test

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const repository = "github.com/genesisguard/genesisguard"

var release = "genesisguard_" + deploytest.Version[1:] + "_linux_" + runtime.GOARCH

// mediates checks an installed binary, far from the checkout.
func mediates(t *testing.T, binDir string) {
	t.Helper()
	sh := deploytest.Shell{T: t, Dir: testkit.Dir(t), Env: []string{"PATH=" + binDir + ":/usr/bin:/bin"}}
	sh.Run("genesisguard --version", "genesisguard version "+deploytest.Version+"\n")
	sh.Run("genesisguard init demo && echo mediated > demo/workspace/note")
	(&guardtest.Site{T: t, Dir: sh.Dir}).Launch(exec.Command(binDir+"/genesisguard", "start", "--config", sh.Dir+"/demo/guard.yaml"))
	sh.Run(`. demo/agent.env && cd demo/workspace
		genesisguard run --receipt ../receipt.json -- cat note
		genesisguard verify --receipt ../receipt.json --guard-key ../keys/guard.pub`, "mediated\n", "[OK] valid")

	binary, err := elf.Open(binDir + "/genesisguard")
	guardtest.Must(t, err)
	defer binary.Close()
	if binary.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
	info, err := buildinfo.ReadFile(binDir + "/genesisguard")
	guardtest.Must(t, err)
	if strings.Contains(info.String(), "blackfriday") {
		t.Error("the binary holds a Markdown renderer")
	}
}

func TestTheArchiveAndThePackage(t *testing.T) {
	dist := deploytest.Checkout(t, ".build/dist")
	sh := deploytest.Shell{T: t, Dir: testkit.Dir(t)}
	sh.Run("cd "+dist+" && sha256sum --check SHA256SUMS", release+".deb: OK", release+".tar.gz: OK")
	sh.Run("tar -xf " + dist + "/" + release + ".tar.gz && dpkg-deb -x " + dist + "/" + release + ".deb root")
	mediates(t, sh.Dir+"/"+release)
	mediates(t, sh.Dir+"/root/usr/bin")
	testkit.Program(t, "man")
	sh.Run("MANPATH=root/usr/share/man MANWIDTH=200 man genesisguard-holds-approve", "genesisguard holds approve", "--uses", deploytest.Version)
	sh.Run("bash -c '. root/usr/share/bash-completion/completions/genesisguard && complete -p genesisguard'", "__start_genesisguard")
}

func TestGoInstallFromGit(t *testing.T) {
	sh := deploytest.Shell{T: t, Dir: testkit.Dir(t)}
	setting := func(name string) string { return strings.TrimSpace(sh.Run("go env " + name)) }
	downloaded, proxy := setting("GOMODCACHE")+"/cache/download", setting("GOPROXY")
	sh.Run("git init --quiet --bare origin.git && git --git-dir origin.git --work-tree " + deploytest.Checkout(t, ".") + ` add --all
		tree=$(git --git-dir origin.git write-tree)
		git --git-dir origin.git tag ` + deploytest.Version + ` $(git -c user.name=test -c user.email=test@localhost --git-dir origin.git commit-tree -m test $tree)`)
	sh.Env = []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + sh.Dir + "/origin.git.insteadOf", "GIT_CONFIG_VALUE_0=https://" + repository,
		"GIT_ALLOW_PROTOCOL=file", "GOPRIVATE=" + repository, "GONOPROXY=" + repository, "GOSUMDB=off", "GOBIN=" + sh.Dir + "/bin",
		// A module cache of its own keeps the made-up version out of the real one, and -trimpath lets it share compiled packages.
		"GOMODCACHE=" + sh.Dir + "/modules", "GOPROXY=file://" + downloaded + "," + proxy, "GOFLAGS=-modcacherw -trimpath",
	}
	sh.Run(deploytest.Block(t, "go install"))
	guardtest.Must(t, os.RemoveAll(sh.Dir+"/modules"))
	mediates(t, sh.Dir+"/bin")
}
