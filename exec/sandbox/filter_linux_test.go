package sandbox

import (
	"encoding/binary"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

// walk is what the steps mean, with no assembling.
func walk(s *step, words [16]uint32) uint32 {
	for a := uint32(0); ; {
		taken := false
		switch s.code {
		case unix.BPF_RET:
			return s.k
		case unix.BPF_LD | unix.BPF_W | unix.BPF_ABS:
			a = words[s.k/4]
		case unix.BPF_ALU | unix.BPF_AND:
			a &= s.k
		case unix.BPF_JMP | unix.BPF_JEQ:
			taken = a == s.k
		case unix.BPF_JMP | unix.BPF_JGE:
			taken = a >= s.k
		case unix.BPF_JMP | unix.BPF_JSET:
			taken = a&s.k != 0
		}
		if taken {
			s = s.yes
		} else {
			s = s.no
		}
	}
}

func TestEveryFilterAssemblesFaithfullyAndRefusesOtherABIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []uint32{0, 1, 2, 5, 6, 8, 10, 16, 23, unix.TIOCSTI, unix.MSG_FASTOPEN, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}
	for bits := range 256 {
		on := func(n int) bool { return bits>>n&1 == 1 }
		steps := newFilter(traits{false, on(0), on(1), on(2), on(3), on(4), on(5), on(6), on(7)})
		var program []bpf.Instruction
		for _, i := range assemble(steps) {
			program = append(program, bpf.RawInstruction{Op: i.Code, Jt: i.Jt, Jf: i.Jf, K: i.K}.Disassemble())
		}
		vm, err := bpf.NewVM(program)
		must(t, err)
		run := func(words [16]uint32) uint32 {
			data, _ := binary.Append(nil, binary.BigEndian, words[:]) // this machine is made for packets
			action, err := vm.Run(data)
			must(t, err)
			return uint32(action)
		}
		for number := range uint32(480) {
			words := [16]uint32{number, auditArch}
			for i := 4; i < len(words); i++ {
				words[i] = values[random.IntN(len(values))]
			}
			if got, want := run(words), walk(steps, words); got != want {
				t.Fatalf("traits %08b, call %v: %#x, want %#x", bits, words, got, want)
			}
			for _, foreign := range [][16]uint32{{number | 0x40000000, auditArch}, {number, unix.AUDIT_ARCH_I386}, {number, unix.AUDIT_ARCH_ARM}} {
				if got := run(foreign); got != unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS) {
					t.Fatalf("traits %08b, call %v: %#x", bits, foreign, got)
				}
			}
		}
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	full := Level{ABI: abiTCP}
	for want, err := range map[string]error{
		"no Landlock":  Level{}.Check(Spec{Kind: Open}),
		"unknown":      full.Check(Spec{}),
		"ABI 4, not 6": full.Check(Spec{Kind: Strict, ABI: 6}),
		"relative":     full.Check(Spec{Kind: Strict, Hide: []string{"key"}}),
		"not a host":   full.Check(Spec{Kind: Strict, Hosts: []string{"https://example.com"}}),
		"no limit":     full.Check(Spec{Kind: Strict, Hosts: []string{"example.com"}, UnixSockets: true}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := (Level{}).Check(Spec{Kind: None}); err != nil || full.Lacks() != nil || (Level{}).Lacks() == nil {
		t.Errorf("none: %v; ABI 4 lacks %q", err, full.Lacks())
	}
}

// BenchmarkSpawn runs /bin/true from a thread that enters each kind of sandbox. Compare with "none".
func BenchmarkSpawn(b *testing.B) {
	workspace := testkit.Dir(b)
	hide := []string{"/var/lib/genesisguard", "/usr/local/etc/genesisguard"}
	for _, bench := range []struct {
		name string
		spec Spec
	}{
		{"none", Spec{Kind: None}},
		{"strict", Spec{Kind: Strict, NonRoot: true}},
		{"strict-hiding", Spec{Kind: Strict, NonRoot: true, Hide: []string{"/etc/genesisguard"}}},
		{"strict-root", Spec{Kind: Strict}},
		{"open", Spec{Kind: Open, Hide: hide}},
	} {
		bench.spec.Program, bench.spec.Write = "/bin/true", []string{workspace}
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				box, err := Prepare(bench.spec)
				must(b, err)
				cmd := exec.Command("/bin/true")
				notify.OnSpareThread(func() {
					if err = box.Enter(); err == nil {
						err = cmd.Start()
					}
				})
				must(b, err)
				must(b, cmd.Wait())
				box.Close()
			}
		})
	}
}
