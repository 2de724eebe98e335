package lease

import "encoding/binary"

// automaton finds every occurrence of many strings in one pass, after Aho and Corasick. State 0 is the start.
type automaton struct {
	states []state
	first  [256]int32    // the start's children
	starts [1 << 14]bool // by the hash of four bytes: whether a string may begin with them
}

// state stands for a prefix of some string.
type state struct {
	child, sibling int32
	fallback       int32 // the longest proper suffix that is a state too
	depth          int32
	found          int32 // the state of the longest string that ends here, or 0
	label          uint16
	last           byte
}

func (a *automaton) child(parent int32, b byte) int32 {
	if parent == 0 {
		return a.first[b]
	}
	s := a.states[parent].child
	for s != 0 && a.states[s].last != b {
		s = a.states[s].sibling
	}
	return s
}

func hash(word uint32) uint32 { return word * 2654435761 >> (32 - 14) }

// add takes a string of at least four bytes. Of equal strings, the first keeps its label.
func (a *automaton) add(text []byte, label uint16) {
	a.starts[hash(binary.LittleEndian.Uint32(text))] = true
	var at int32
	for _, b := range text {
		next := a.child(at, b)
		if next == 0 {
			next = int32(len(a.states))
			a.states = append(a.states, state{sibling: a.states[at].child, depth: a.states[at].depth + 1, label: label, last: b})
			a.states[at].child = next
			if at == 0 {
				a.first[b] = next
			}
		}
		at = next
	}
	if s := &a.states[at]; s.found == 0 {
		s.found, s.label = at, label
	}
}

// link sets the fallbacks, shallowest first, once every string has been added.
func (a *automaton) link() {
	queue := make([]int32, 1, len(a.states))
	for i := 0; i < len(queue); i++ {
		parent := queue[i]
		for child := a.states[parent].child; child != 0; child = a.states[child].sibling {
			s := &a.states[child]
			if parent != 0 {
				s.fallback = a.next(a.states[parent].fallback, s.last)
			}
			if s.found == 0 {
				s.found = a.states[s.fallback].found
			}
			queue = append(queue, child)
		}
	}
}

func (a *automaton) next(at int32, b byte) int32 {
	for {
		if next := a.child(at, b); next != 0 || at == 0 {
			return next
		}
		at = a.states[at].fallback
	}
}

// skip returns the first place from i at which a string may begin, perhaps with a line break in it.
func (a *automaton) skip(text []byte, i int) int {
	const ones = 0x01010101
	for ; i+4 <= len(text); i++ {
		word := binary.LittleEndian.Uint32(text[i:])
		control := (word-('\r'+1)*ones)&^word&(0x80*ones) != 0 // some byte is no greater than CR
		if a.starts[hash(word)] || control && a.first[byte(word)] != 0 {
			break
		}
	}
	return i
}

// open returns the state of the longest run of bytes just read that could still grow into a string.
func (a *automaton) open(at int32) state {
	for at != 0 && a.states[at].child == 0 {
		at = a.states[at].fallback
	}
	return a.states[at]
}
