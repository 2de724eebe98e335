package signed

import (
	"errors"
	"strings"
)

// ParseBearer reads the file that holds an admin's bearer.
func ParseBearer(file []byte) (string, error) {
	bearer := strings.TrimSpace(strings.TrimPrefix(string(file), "\ufeff"))
	if bearer == "" || strings.ContainsFunc(bearer, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("it must hold a bearer and nothing else: one word of ASCII; `genesisguard keygen --admin FILE` makes one")
	}
	return bearer, nil
}
