package server

import "sync"

const (
	maxParsed      = 256
	maxParsedBytes = 8 << 10
)

// parsed remembers records by their text, since an agent sends the same token and decision with every command.
// What it returns is shared, and must not be changed.
type parsed[Record any] struct {
	mu     sync.Mutex
	byText map[string]*Record
}

func (p *parsed[Record]) get(text string, parse func([]byte) (*Record, error)) (*Record, error) {
	p.mu.Lock()
	record := p.byText[text]
	p.mu.Unlock()
	if record != nil {
		return record, nil
	}
	record, err := parse([]byte(text))
	if err != nil || len(text) > maxParsedBytes {
		return record, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byText == nil || len(p.byText) == maxParsed {
		p.byText = map[string]*Record{}
	}
	p.byText[text] = record
	return record, nil
}
