package signed

import (
	"math"
	"strconv"
	"strings"
)

const (
	maxDepth = 64
	// maxValues bounds the memory that a stranger's record can take before its signature is checked.
	maxValues = 1 << 16
	anyValues = math.MaxInt
	// Up to this many members, searching an object for a duplicate is quicker than a map.
	fewMembers = 32
)

type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindInteger
	kindFloat
	kindString
	kindArray
	kindObject
)

// A node is one JSON value. A tree is a node followed by the trees of its children, all in one slice.
type node struct {
	key  string // in the enclosing object
	text string // a string's value, or any other scalar's canonical spelling
	size int    // of the tree that starts here
	kind kind
}

type tree []node

func (t tree) children(yield func(tree) bool) {
	for i := 1; i < len(t); i += t[i].size {
		if !yield(t[i : i+t[i].size]) {
			return
		}
	}
}

// member is nil when t has none of that name.
func (t tree) member(key string) tree {
	for child := range t.children {
		if child[0].key == key {
			return child
		}
	}
	return nil
}

// A reader takes only JSON that every implementation reads alike. The first fault in the text names the reason.
type reader struct {
	text  string
	at    int
	nodes tree
	limit int
}

func readJSON(data []byte, limit int) (tree, *Error) {
	r := reader{text: string(data), nodes: make(tree, 0, min(len(data)/24+4, 128)), limit: limit}
	if hasBOM(r.text) {
		return nil, refuse("invalid_json", "the text starts with a byte order mark (BOM); save it as UTF-8 without a BOM")
	}
	if err := r.value("", 0); err != nil {
		return nil, err
	}
	if r.skipSpace(); r.at < len(r.text) {
		return nil, r.expected("the end of the text")
	}
	return r.nodes, nil
}

func hasBOM(text string) bool { return strings.HasPrefix(text, "\ufeff") || isUTF16(text) }

func isUTF16(text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
}

func (r *reader) fault(reason, what string) *Error {
	return refuse(reason, "%s at line %d, byte %d; use the JSON exactly as its issuer wrote it",
		what, 1+strings.Count(r.text[:r.at], "\n"), r.at)
}

func (r *reader) expected(what string) *Error {
	if r.at == len(r.text) {
		return r.fault("invalid_json", "expected "+what+", but the text ends")
	}
	return r.fault("invalid_json", "expected "+what)
}

func (r *reader) take(c byte) bool {
	if r.at < len(r.text) && r.text[r.at] == c {
		r.at++
		return true
	}
	return false
}

func (r *reader) takeWord(word string) bool {
	found := strings.HasPrefix(r.text[r.at:], word)
	if found {
		r.at += len(word)
	}
	return found
}

func (r *reader) skipSpace() {
	for r.at < len(r.text) && r.text[r.at] <= ' ' && strings.IndexByte(" \n\r\t", r.text[r.at]) >= 0 {
		r.at++
	}
}

func (r *reader) value(key string, depth int) (err *Error) {
	if len(r.nodes) == r.limit {
		return refuse("too_many_values", "the record holds more than %d JSON values; send a smaller one", r.limit)
	}
	r.skipSpace()
	n := node{key: key, size: 1}
	switch {
	case r.take('"'):
		n.kind = kindString
		n.text, err = r.stringTail()
	case r.take('{'):
		return r.container(node{key: key, kind: kindObject}, '}', depth+1)
	case r.take('['):
		return r.container(node{key: key, kind: kindArray}, ']', depth+1)
	case r.takeWord("null"):
		n.kind, n.text = kindNull, "null"
	case r.takeWord("true"):
		n.kind, n.text = kindBool, "true"
	case r.takeWord("false"):
		n.kind, n.text = kindBool, "false"
	default:
		n.kind, n.text, err = r.number()
	}
	r.nodes = append(r.nodes, n)
	return err
}

func (r *reader) container(n node, closer byte, depth int) *Error {
	if depth > maxDepth {
		return r.fault("invalid_json", "nesting deeper than "+strconv.Itoa(maxDepth))
	}
	start := len(r.nodes)
	r.nodes = append(r.nodes, n)
	var seen map[string]bool
	for count := 0; ; count++ {
		if r.skipSpace(); r.take(closer) {
			r.nodes[start].size = len(r.nodes) - start
			return nil
		}
		if count > 0 && !r.take(',') {
			return r.expected("a comma or " + string(closer))
		}
		var key string
		if n.kind == kindObject {
			if count == fewMembers {
				seen = keysOf(r.nodes[start:])
			}
			var err *Error
			if key, err = r.key(r.nodes[start:], seen); err != nil {
				return err
			}
		}
		if err := r.value(key, depth); err != nil {
			return err
		}
	}
}

func keysOf(object tree) map[string]bool {
	keys := map[string]bool{}
	for child := range object.children {
		keys[child[0].key] = true
	}
	return keys
}

// key reads the name of object's next member. Seen, unless nil, holds the names so far.
func (r *reader) key(object tree, seen map[string]bool) (string, *Error) {
	if r.skipSpace(); !r.take('"') {
		return "", r.expected("a key in double quotes")
	}
	key, err := r.stringTail()
	if err != nil {
		return "", err
	}
	if seen[key] || seen == nil && object.member(key) != nil {
		return "", r.fault("duplicate_key", "the key "+shown(key)+" appears again")
	}
	if seen != nil {
		seen[key] = true
	}
	if r.skipSpace(); !r.take(':') {
		return "", r.expected("a colon")
	}
	return key, nil
}
