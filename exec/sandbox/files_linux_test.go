package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestReadIsNotWrite(t *testing.T) {
	dir := testkit.Dir(t)
	file := writeFile(t, dir, "file", "hello")
	for script, allowed := range map[string]bool{
		"cat " + file: true, "ls " + dir: true,
		"echo >>" + file: false, "touch " + dir + "/new": false, "chmod 700 " + file: false,
		"ln -s " + file + " link; chmod 700 link": false,
	} {
		j := shell(t, "rm -f link; "+script)
		j.Spec.Read = []string{dir, "/no/such/path"}
		if allowed {
			j.succeeds(t, "")
		} else {
			j.refused(t)
		}
	}
}

func TestHiddenPaths(t *testing.T) {
	for _, kind := range []Kind{Strict, Open} {
		root := testkit.Dir(t)
		writeFile(t, root, "etc/guard/key", "made up")
		writeFile(t, root, "etc/other", "public")
		writeFile(t, root, "vault/real", "made up")
		writeFile(t, root, "scratch/mine/file", "mine")
		writeFile(t, root, "scratch/theirs/file", "made up")
		must(t, os.Symlink("../vault/real", root+"/etc/link"))
		must(t, os.Link(root+"/vault/real", root+"/vault/twin"))
		in := func(script string) job {
			j := shell(t, "cd "+root+"; "+script)
			j.Spec.Kind, j.Spec.Write = kind, []string{root, root + "/scratch/mine"}
			j.Spec.Hide = []string{root + "/etc/guard", root + "/etc/link", root + "/scratch", root + "/later/state"}
			return j
		}
		in("cat etc/other scratch/mine/file; echo >>etc/other; chmod 700 etc/other scratch/mine; touch scratch/mine/new").succeeds(t, "publicmine")
		for _, script := range []string{
			"cat etc/guard/key", "cat etc/link", "cat vault/real", "cat vault/twin", "cat scratch/theirs/file",
			"mkdir later; rmdir later", "mv etc moved; mv moved etc", "ln -sf ../vault/real etc/link",
			"chmod 755 etc", "chmod 755 vault/real", "chmod 755 scratch/theirs",
		} {
			in(script).refused(t)
		}
	}
}

func TestPlantedSymlinksGrantNothing(t *testing.T) {
	root := testkit.Dir(t)
	key, outside := writeFile(t, root, "state/key", "made up"), writeFile(t, root, "home/file", "made up")
	for _, target := range []string{key, outside} {
		j := shell(t, "cat "+target)
		must(t, os.Symlink(target, j.Dir+"/cache"))
		j.Spec.Hide, j.Spec.Write = []string{root + "/state"}, append(j.Spec.Write, j.Dir+"/cache")
		j.refused(t)
	}
	must(t, os.Symlink(outside, root+"/by-the-operator"))
	j := shell(t, "cat "+outside)
	j.Spec.Read = []string{root + "/by-the-operator"}
	j.succeeds(t, "made up")

	j = shell(t, "cat "+key)
	j.Spec.Hide, j.Spec.Exec = []string{root + "/state"}, []string{"cat", writeFile(t, j.Dir, "script", "#!"+key)}
	j.refused(t)
}

func TestRootCannotReadSystemCredentials(t *testing.T) {
	testkit.Root(t)
	if _, err := os.Stat("/etc/shadow"); err != nil {
		t.Skip(err)
	}
	shell(t, ": </etc/passwd; ls /etc").succeeds(t, "passwd")
	shell(t, ": </etc/shadow").refused(t)
}

func TestOpenGrantsNoDisks(t *testing.T) {
	newJob(t, "true")
	box, err := Prepare(Spec{Kind: Open})
	must(t, err)
	defer box.Close()
	granted := box.supervisor.granted
	if !granted.writes("/var/file", unix.Stat_t{}) || granted.writes("/dev/sda", unix.Stat_t{}) {
		t.Errorf("granted: %v", granted.writable)
	}
}

func TestALeasedCommandHasNoSharedMemory(t *testing.T) {
	j := shell(t, "rm $(mktemp -p /dev/shm)")
	j.succeeds(t, "")
	j.Spec.Leased = true
	j.refused(t)
	shell(t, "ls /dev/shm").refused(t)
}

func TestModesChangeInTheWorkspace(t *testing.T) {
	j := shell(t, `mkdir d; cd d; touch f; ln -s f l
		chmod 640 f; stat -c %a f; chmod 604 l; stat -c %a f; chmod -R go= ../d; stat -c %a . f
		chown -h $(id -u):$(id -g) l f; exec 3<f; chmod 444 /proc/self/fd/3; cp -a f g; stat -c %a g
		chmod 600 missing 2>&1 | grep -o 'No such file'`)
	j.succeeds(t, "640\n604\n700\n600\n444\nNo such file")
}

func TestModesChangeOnlyWithTheCommandsOwnRights(t *testing.T) {
	testkit.Root(t)
	const nobody = 65534
	for _, uid := range []uint32{0, nobody} {
		j := shell(t, "touch own; chmod 600 own; ! chmod 600 foreign && ! chown 1 own && stat -c %a own foreign")
		j.UID = uid
		must(t, os.Chown(j.Dir, int(uid), int(uid)))
		foreign := writeFile(t, j.Dir, "foreign", "")
		must(t, os.Chown(foreign, 1, 1))
		j.succeeds(t, "600\n755\n")
	}
}

func TestAKeptListingFollowsItsDirectory(t *testing.T) {
	dir := testkit.Dir(t)
	writeFile(t, dir, "old", "")
	look := func() []entry {
		listings.Lock()
		defer listings.Unlock()
		entries, err := entriesOf(dir)
		must(t, err)
		return entries
	}
	testkit.Eventually(t, "the listing is kept", func() bool { time.Sleep(50 * time.Millisecond); return look()[0].fd >= 0 })
	must(t, os.Rename(filepath.Join(dir, "old"), filepath.Join(dir, "new")))
	if entries := look(); len(entries) != 1 || filepath.Base(entries[0].path) != "new" {
		t.Errorf("stale entries: %v", entries)
	}
}
