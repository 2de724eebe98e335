package lease

// automaton finds every occurrence of many strings in one pass, after Aho and Corasick. State 0 is the start.
type automaton struct {
	states []state
	first  [256]int32         // the start's children
	pairs  [1 << 16 / 8]uint8 // the two bytes with which a string may begin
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

// add takes a string of at least two bytes. Of equal strings, the first keeps its label.
func (a *automaton) add(text []byte, label uint16) {
	pair := uint16(text[0])<<8 | uint16(text[1])
	a.pairs[pair/8] |= 1 << (pair % 8)
	var at int32
	for _, b := range text {
		next := a.child(at, b)
		if next == 0 {
			next = int32(len(a.states))
			a.states = append(a.states, state{sibling: a.states[at].child, depth: a.states[at].depth + 1, last: b})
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

// skip returns the first place from i at which a string may begin, or else that of the last byte.
func (a *automaton) skip(text []byte, i int) int {
	for ; i+1 < len(text); i++ {
		if pair := uint16(text[i])<<8 | uint16(text[i+1]); a.pairs[pair/8]&(1<<(pair%8)) != 0 {
			break
		}
	}
	return i
}

// open returns how many of the bytes just read could still grow into a string.
func (a *automaton) open(at int32) int {
	for at != 0 && a.states[at].child == 0 {
		at = a.states[at].fallback
	}
	return int(a.states[at].depth)
}
