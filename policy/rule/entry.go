package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/policy/quote"
)

const bareTimeout = 30 * time.Second

// entry is an allowlist line: an exact argv, or with a final "..." the beginning of one.
type entry struct {
	words  []string
	prefix bool
}

func parseEntry(line string) (entry, error) {
	words, err := split(line)
	if err != nil {
		return entry{}, err
	}
	if words[len(words)-1] != "..." {
		return entry{words: words}, nil
	}
	if len(words) < 3 {
		return entry{}, errors.New(`a prefix needs at least two fixed words before "...", or it would admit any use of the program; add a subcommand, or write a rule`)
	}
	return entry{words: words[:len(words)-1], prefix: true}, nil
}

func (e entry) String() string {
	if e.prefix {
		return quote.Argv(e.words) + " ..."
	}
	return quote.Argv(e.words)
}

// admitsCode is whether the tail of the entry may be a program's text.
func (e entry) admitsCode() bool {
	return e.prefix && slices.Contains([]string{"-c", "-e", "--eval", "--command"}, e.words[len(e.words)-1])
}

// check compares by string, and says where argv first differs.
func (e entry) check(argv []string) *failure {
	for i, word := range e.words {
		if i == len(argv) {
			return fail(atSubcommand, i, "%s is missing", shown(word))
		}
		if argv[i] != word {
			return fail(atSubcommand, i, "found %s where %s belongs", shown(argv[i]), shown(word))
		}
	}
	if n := len(e.words); len(argv) > n && !e.prefix {
		return fail(atOption, n, "%s is one argument too many", shown(argv[n]))
	}
	return nil
}

// split divides a line into at least one word by POSIX quoting, with no expansion and no comments.
func split(line string) ([]string, error) {
	var (
		words   []string
		word    []byte
		started bool
		open    byte
	)
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == 0:
			return nil, errors.New("no argument can hold a NUL byte; remove it")
		case c == open:
			open = 0
		case c == '\\' && open != '\'':
			if i++; i == len(line) || line[i] == 0 {
				return nil, errors.New("a backslash has nothing to escape; double it or remove it")
			}
			if open == '"' && line[i] != '"' && line[i] != '\\' {
				word = append(word, c)
			}
			word, started = append(word, line[i]), true
		case open != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			open, started = c, true
		case strings.IndexByte(" \t\r\n", c) < 0:
			word, started = append(word, c), true
		case started:
			words, word, started = append(words, string(word)), word[:0], false
		}
	}
	if open != 0 {
		return nil, fmt.Errorf("unbalanced quotes; add the closing %c", open)
	}
	if started {
		words = append(words, string(word))
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New("it is empty; begin it with a program")
	}
	return words, nil
}
