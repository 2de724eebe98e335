package lease

import (
	"bytes"
	"io"
	"slices"
)

// wrapWidth is the shortest line of the encoders that wrap: xxd -p has 60 columns, openssl 64 and base64 76.
const wrapWidth = 60

// Redactor knows the secrets of one command in every spelling. Several streams may share it.
type Redactor struct {
	automaton
	labels []string
}

// NewRedactor returns a Redactor for the secrets of these leases.
func NewRedactor(leases []Lease) *Redactor {
	r := &Redactor{automaton: automaton{states: make([]state, 1, 1024)}}
	for _, lease := range leases {
		if lease.Secret.reveal == nil {
			continue
		}
		_, parts := lease.Secret.reveal()
		for _, part := range parts {
			for _, form := range spellings(part) {
				r.add(form, uint16(len(r.labels)))
			}
		}
		r.labels = append(r.labels, "[redacted:"+lease.Secret.name+"]")
	}
	r.link()
	return r
}

// Writer returns a Stream that writes to w.
func (r *Redactor) Writer(w io.Writer) *Stream {
	return &Stream{known: &r.automaton, labels: r.labels, to: w}
}

// Stream replaces each secret by [redacted:NAME], however the writes are split. It holds back only bytes that may
// yet turn out to be a secret.
type Stream struct {
	known   *automaton
	labels  []string
	to      io.Writer
	at      int32  // the automaton's state
	text    []byte // a little that is done with, then what is held back; every position is an index of this
	done    int    // everything before this has been written or replaced
	breaks  []int  // line breaks that the automaton was not shown
	matches []match
	last    match // the latest to have been replaced
	out     []byte
}

type match struct {
	start, end int
	label      uint16
}

func (s *Stream) Write(p []byte) (int, error) {
	from := len(s.text)
	s.text = append(s.text, p...)
	s.scan(from)
	if err := s.emit(s.back(len(s.text), int(s.known.open(s.at).depth))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// End writes what was held back. If the output was cut off, that may be most of a secret, and is redacted as one.
func (s *Stream) End(cutOff bool) error {
	if begun := s.known.open(s.at); cutOff && begun.depth >= minSize {
		s.found(len(s.text), begun)
	}
	s.at = 0
	return s.emit(len(s.text))
}

func (s *Stream) scan(from int) {
	text, at := s.text, s.at
	for i := from; i < len(text); i++ {
		if at == 0 {
			i = s.known.skip(text, i)
		}
		next := s.known.next(at, text[i])
		if next == 0 && at != 0 && wraps(text, i) {
			s.breaks = append(s.breaks, i)
			continue
		}
		at = next
		if found := s.known.states[at].found; found != 0 {
			s.found(i+1, s.known.states[found])
		}
	}
	s.at = at
}

func (s *Stream) found(end int, what state) {
	m := match{s.back(end, int(what.depth)), end, what.label}
	for len(s.matches) > 0 && s.matches[len(s.matches)-1].start >= m.start {
		s.matches = s.matches[:len(s.matches)-1] // it lies within this one
	}
	s.matches = append(s.matches, m)
}

// wraps reports whether text[i] ends a full line of base64 or hex, so that a secret may go on in the next.
func wraps(text []byte, i int) bool {
	line := text[:i]
	if text[i] == '\n' {
		line = bytes.TrimSuffix(line, []byte("\r"))
	} else if text[i] != '\r' {
		return false
	}
	return len(line) >= wrapWidth && !slices.ContainsFunc(line[len(line)-wrapWidth:], func(b byte) bool {
		return !alphanumeric(b) && b != '+' && b != '/' && b != '-' && b != '_'
	})
}

// back returns the position of the nth byte before end, not counting breaks.
func (s *Stream) back(end, n int) int {
	start := end - n
	for i := len(s.breaks) - 1; i >= 0 && s.breaks[i] >= start; i-- {
		start--
	}
	return start
}

// emit writes what lies before settled, the earliest place at which a later match could start.
func (s *Stream) emit(settled int) error {
	out, used := s.out[:0], 0
	for ; used < len(s.matches) && s.matches[used].start < settled; used++ {
		m := s.matches[used]
		if m.start > s.done {
			out = append(out, s.text[s.done:m.start]...)
		}
		if m.start >= s.last.end || m.label != s.last.label {
			out = append(out, s.labels[m.label]...)
		}
		s.done, s.last = m.end, m
	}
	s.matches = slices.Delete(s.matches, 0, used)
	if settled > s.done {
		out, s.done = append(out, s.text[s.done:settled]...), settled
	}
	s.forget(settled - wrapWidth - 1)
	if s.out = out; len(out) == 0 {
		return nil
	}
	_, err := s.to.Write(out)
	return err
}

// forget drops the first n bytes of the text.
func (s *Stream) forget(n int) {
	if n <= 0 {
		return
	}
	s.text = s.text[:copy(s.text, s.text[n:])]
	s.done -= n
	s.last.end -= n
	s.breaks = slices.DeleteFunc(s.breaks, func(i int) bool { return i < n })
	for i := range s.breaks {
		s.breaks[i] -= n
	}
	for i := range s.matches {
		s.matches[i].start -= n
		s.matches[i].end -= n
	}
}
