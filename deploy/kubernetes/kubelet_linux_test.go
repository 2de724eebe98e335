package kubernetes_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// pod does a kubelet's work for the manifest, with namespaces and bind mounts.
type pod struct {
	deploytest.Shell
	podSpec
	name         string
	guard, agent container
}

// newPod runs the manual's commands, with a kubectl that puts each Secret's files in a directory.
func newPod(sh deploytest.Shell, m manifest, name string) *pod {
	p := &pod{Shell: sh, podSpec: m.Spec.Template.Spec, name: name}
	p.guard, p.agent = p.Sidecars[0], p.Containers[0]
	sh.Run(`kubectl() {
		[ $1 = create ] || return 0
		secret=secrets/$4 && mkdir -p $secret && shift 4
		for file; do case $file in --*) ;; *=*) cp ${file#*=} $secret/${file%=*} ;; *) find $file -type f -exec cp {} $secret \; ;; esac; done
	}
	` + deploytest.Block(sh.T, "kubectl apply") + "mkdir -p config root secrets/guard-leases")
	guardtest.Must(sh.T, os.WriteFile(sh.Dir+"/config/guard.yaml", []byte(m.Data["guard.yaml"]), 0o644))
	for _, mount := range append(p.guard.Mounts, p.agent.Mounts...) {
		sh.Run(fmt.Sprintf("install -d -m 2775 -g %d volumes/%s", p.Security.FSGroup, mount.Name))
	}
	p.project("config", "config", 0o644)
	p.updateSecrets()
	return p
}

func (p *pod) updateSecrets() {
	for _, volume := range p.Volumes {
		if volume.Secret.Name != "" {
			p.project(volume.Name, "secrets/"+volume.Secret.Name, volume.Secret.Mode)
		}
	}
}

// project writes a new hidden directory, swaps the link ..data over to it, and removes the old one.
func (p *pod) project(volume, source string, mode os.FileMode) {
	p.Run(fmt.Sprintf(`source=$PWD/%s && cd volumes/%s && old=$(readlink ..data || true) && new=$(mktemp -d ..2026_XXXXXX) && chmod 2755 $new
		for file in $(ls $source); do install -m %o -g %d $source/$file $new; [ -L $file ] || ln -s ..data/$file $file; done
		ln -s $new ..data_tmp && mv -T ..data_tmp ..data && rm -rf $old`, source, volume, mode, p.Security.FSGroup))
}

// command runs argv as process 1 of a container, whose image is the machine's programs and the binary.
func (p *pod) command(c container, argv ...string) *exec.Cmd {
	script := fmt.Sprintf(`mount -t tmpfs -o mode=755 tmpfs root && cd root && mkdir -p usr dev proc etc opt/bin && install %s opt/bin/genesisguard
		for dir in bin lib lib64; do ln -s usr/$dir $dir; done
		mount --bind -o ro /usr usr && mount --rbind /dev dev && mount -t proc proc proc`, guardtest.Binary(p.T))
	for _, mount := range c.Mounts {
		script += fmt.Sprintf("\nmkdir -p .%s && mount --bind -o %s ../volumes/%s .%[1]s", mount.Path, map[bool]string{true: "ro", false: "rw"}[mount.ReadOnly], mount.Name)
	}
	script += fmt.Sprintf("\nmount -o remount,ro . && exec chroot . setpriv --reuid %d --regid %d --groups %d --no-new-privs --bounding-set -all --pdeathsig KILL env -C %s \"$@\"",
		p.Security.User, p.Security.Group, p.Security.FSGroup, cmp.Or(c.WorkingDir, "/"))
	cmd := exec.Command("unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", script, "container")
	cmd.Dir, cmd.Env = p.Dir, []string{"PATH=/opt/bin:/usr/sbin:/usr/bin"}
	values := map[string]string{}
	for _, variable := range c.Env {
		values[variable.Name] = cmp.Or(variable.Value, map[string]string{"metadata.name": p.name}[variable.From.Field.Path])
		cmd.Env = append(cmd.Env, variable.Name+"="+values[variable.Name])
	}
	for _, arg := range argv {
		cmd.Args = append(cmd.Args, regexp.MustCompile(`\$\([A-Z_]+\)`).ReplaceAllStringFunc(arg, func(name string) string { return values[name[2:len(name)-1]] }))
	}
	return cmd
}

func (p *pod) startGuard() *guardtest.Process {
	site := &guardtest.Site{T: p.T, Dir: p.Dir}
	return site.Launch(p.command(p.guard, append([]string{"genesisguard"}, p.guard.Args...)...))
}

// says reports whether a script in the container prints these words.
func (p *pod) says(c container, script, words string) (bool, string) {
	output, _ := p.command(c, "sh", "-ec", script).CombinedOutput()
	return strings.Contains(string(output), words), string(output)
}

func (p *pod) expect(c container, script, words string) {
	p.T.Helper()
	if said, output := p.says(c, script, words); !said {
		p.T.Fatalf("%s\nwant %q, got:\n%s", script, words, output)
	}
}
