package sandbox

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// step is one instruction of a filter, with the steps that may follow it.
// Steps are shared freely: each is emitted once, since installing a filter costs by its length.
type step struct {
	code    uint16
	k       uint32
	yes, no *step
}

// Offsets in struct seccomp_data. Both supported architectures are little-endian.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

func result(action uint32) *step     { return &step{code: unix.BPF_RET, k: action} }
func fail(errno unix.Errno) *step    { return result(unix.SECCOMP_RET_ERRNO | uint32(errno)) }
func arg(n uint32, next *step) *step { return load(offsetArgs+8*n, next) }

func load(offset uint32, next *step) *step {
	return &step{code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, k: offset, no: next}
}

func mask(bits uint32, next *step) *step {
	return &step{code: unix.BPF_ALU | unix.BPF_AND, k: bits, no: next}
}

func anyBit(bits uint32, yes, no *step) *step {
	return &step{unix.BPF_JMP | unix.BPF_JSET, bits, yes, no}
}

func atLeast(value uint32, yes, no *step) *step {
	return &step{unix.BPF_JMP | unix.BPF_JGE, value, yes, no}
}

func oneOf(yes, no *step, values ...uint32) *step {
	for _, value := range values {
		no = &step{unix.BPF_JMP | unix.BPF_JEQ, value, yes, no}
	}
	return no
}

// dispatch searches by halves, because the kernel runs a new filter once for every system call number.
func dispatch(calls map[uint32]*step, otherwise *step) *step {
	var search func(numbers []uint32) *step
	search = func(numbers []uint32) *step {
		if half := len(numbers) / 2; half > 3 {
			return atLeast(numbers[half], search(numbers[half:]), search(numbers[:half]))
		}
		next := otherwise
		for _, number := range numbers {
			next = oneOf(calls[number], next, number)
		}
		return next
	}
	return search(slices.Sorted(maps.Keys(calls)))
}

// assemble lays the steps out from the end, as a filter can only jump forward.
func assemble(first *step) []unix.SockFilter {
	var program []unix.SockFilter
	placed := map[*step]int{}
	distance := func(to *step) uint8 {
		skipped := len(program) - placed[to]
		if skipped > 255 {
			panic("sandbox: the filter has outgrown its jumps")
		}
		return uint8(skipped)
	}
	var place func(*step)
	place = func(s *step) {
		if s == nil || placed[s] != 0 {
			return
		}
		place(s.yes)
		place(s.no)
		instruction := unix.SockFilter{Code: s.code, K: s.k}
		if s.yes != nil {
			instruction.Jt, instruction.Jf = distance(s.yes), distance(s.no)
		} else if s.no != nil && distance(s.no) > 0 {
			program = append(program, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(distance(s.no))})
		}
		program = append(program, instruction)
		placed[s] = len(program)
	}
	place(first)
	slices.Reverse(program)
	return program
}
