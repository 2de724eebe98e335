package guard

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// maxDigestedBytes bounds the reading for one request. Past it, a file is known by its inode, size and ctime.
const maxDigestedBytes = 256 << 20

// content is what an approval is bound to.
type content struct {
	digest string
	files  []string
}

// bindContent reads every file afresh: a write through a shared mapping can leave a file's times as they were.
func (p *plan) bindContent() {
	p.executableDigest, _ = digestFile(p.Executable)
	files := map[string]string{}
	allowance := int64(maxDigestedBytes)
	for _, path := range p.Paths {
		info, err := os.Stat(path)
		if _, done := files[path]; done || err != nil {
			continue
		}
		id := exec.Identify(info)
		files[path] = fmt.Sprint(info.Mode(), id.Ino, id.Size, id.CtimeNs)
		if !info.Mode().IsRegular() {
			files[path] = fmt.Sprint(info.Mode().Type(), id.Ino)
			continue
		}
		p.content.files = append(p.content.files, path)
		if info.Size() <= allowance {
			allowance -= info.Size()
			if digest, err := digestFile(path); err == nil {
				files[path] = digest
			}
		}
	}
	executable := p.executableDigest
	if executable == "" {
		executable = fmt.Sprint(p.job.PathID)
	}
	r := p.request
	p.content.digest = digestOf(r.Agent, p.Rule.Name, p.Rule.Digest, r.Argv, p.Paths, p.Dir, p.job.DirID.Ino, p.Executable, executable,
		files, p.job.Env, p.secretNames(), signed.Digest(r.Stdin), p.Consequence, p.Approvals, p.Sandbox, p.uid())
}

func digestOf(parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(err) // only strings, numbers and lists of them come here
	}
	return signed.Digest(text)
}

func (p *plan) scope() store.Scope {
	return store.Scope{
		Agent: p.request.Agent, Rule: p.Rule.Name, RuleDigest: p.Rule.Digest, Argv: p.request.Argv, Args: p.Args, Options: p.Flags, Directory: p.Dir,
	}
}
