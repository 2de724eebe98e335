package signed

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode"
)

const (
	privateHeading = "# Ed25519 Private Key"
	publicHeading  = "# Ed25519 Public Key"
	maxKeyFile     = 16 << 10
)

// KeyText is a public key in bare base64.
func KeyText(key ed25519.PublicKey) string { return base64.StdEncoding.EncodeToString(key) }

// FormatPrivateKey is the contents of a .key file. The id may be empty.
func FormatPrivateKey(key ed25519.PrivateKey, id string) []byte {
	return formatKey(privateHeading, id, key.Seed())
}

// FormatPublicKey is the contents of a .pub file. The id may be empty.
func FormatPublicKey(key ed25519.PublicKey, id string) []byte {
	return formatKey(publicHeading, id, key)
}

func formatKey(heading, id string, key []byte) []byte {
	if id != "" {
		// A line break in the id would end the comment, and the rest would be read as key.
		heading += "\n# Key ID: " + strings.Join(strings.FieldsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
	}
	return []byte(heading + "\n" + base64.StdEncoding.EncodeToString(key) + "\n")
}

// ParsePrivateKey reads the contents of a .key file, or the bare base64 of a seed.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	seed, err := keyBytes(text, publicHeading, "this is a public key; give the private one, the .key file")
	if err != nil {
		return nil, err
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// ParsePublicKey reads the contents of a .pub file, or bare base64.
func ParsePublicKey(text []byte) (ed25519.PublicKey, error) {
	key, err := keyBytes(text, privateHeading, "this is a private key; keep it secret and give the public one, the .pub file")
	if err != nil {
		return nil, err
	}
	if !soundPoint(key) {
		return nil, refuse("invalid_key", "this is not a usable Ed25519 public key (off the curve, or of small order, "+
			"for which anyone can sign); give the .pub file that `genesisguard keygen` wrote")
	}
	return key, nil
}

// keyBytes never quotes the text in an error: it may be a secret.
func keyBytes(text []byte, wrongHeading, wrongKind string) ([]byte, *Error) {
	if isUTF16(string(text)) {
		return nil, refuse("invalid_key", "the key is saved as UTF-16; save it as UTF-8")
	}
	var body strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, wrongHeading):
			return nil, refuse("invalid_key", "%s", wrongKind)
		case !strings.HasPrefix(line, "#"):
			body.WriteString(line)
		}
	}
	key, err := base64.StdEncoding.DecodeString(body.String())
	if err != nil || len(key) != ed25519.SeedSize {
		return nil, refuse("invalid_key", "a key is 32 bytes in base64 (44 characters), not PEM or OpenSSH; make one with `genesisguard keygen`")
	}
	return key, nil
}

// soundPoint reports whether key is the canonical encoding of a point on the curve whose order is above 8.
// The curve is y² - x² = 1 - (a/b)x²y² modulo p, and key holds y and the sign of x.
func soundPoint(key []byte) bool {
	p := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 255), big.NewInt(19))
	a, b, one := big.NewInt(121665), big.NewInt(121666), big.NewInt(1)
	times := func(m, n *big.Int) *big.Int { return new(big.Int).Mod(new(big.Int).Mul(m, n), p) }
	minus := func(m, n *big.Int) *big.Int { return new(big.Int).Sub(m, n) }

	bigEndian := slices.Clone(key)
	slices.Reverse(bigEndian)
	bigEndian[0] &= 0x7f
	y := new(big.Int).SetBytes(bigEndian)
	yy := times(y, y)
	top, bottom := times(b, minus(yy, one)), minus(b, times(a, yy)) // x² = top/bottom

	// Orders 1 and 2 have x = 0, which is no quadratic residue; order 4 has y = 0; order 8 has x² = -y².
	onCurve := big.Jacobi(times(top, bottom), p) == 1
	orderEight := top.Cmp(times(new(big.Int).Neg(yy), bottom)) == 0
	return y.Cmp(p) < 0 && onCurve && y.Sign() != 0 && !orderEight
}

// ReadPrivateKey reads a .key file that is closed to other users. Its group may read it only if root owns it,
// which is how Kubernetes and systemd hand a secret to a service.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	text, info, err := readKeyFile(path)
	if err != nil {
		return nil, err
	}
	key, err := ParsePrivateKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	forbidden := fs.FileMode(0o066)
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid == 0 {
		forbidden = 0o026
	}
	if mode := info.Mode().Perm(); mode&forbidden != 0 {
		return nil, refuse("exposed_key", "other users can read or change the private key %s (mode %04o); run `chmod 600 %[1]s`", path, mode)
	}
	return key, nil
}

// ReadPublicKey reads the file of that name if there is one, and otherwise takes keyOrPath as the key itself.
func ReadPublicKey(keyOrPath string) (ed25519.PublicKey, error) {
	if _, err := os.Stat(keyOrPath); err != nil {
		key, inlineErr := ParsePublicKey([]byte(keyOrPath))
		// Text that looks like a key is not repeated in an error, since it may be a private one.
		if inlineErr == nil || strings.Contains(keyOrPath, "\n") || strings.HasSuffix(strings.TrimSpace(keyOrPath), "=") {
			return key, inlineErr
		}
		return nil, fmt.Errorf("%q is neither a public key in base64 nor a file (%w); give the path of a .pub file",
			keyOrPath, errors.Unwrap(err))
	}
	text, _, err := readKeyFile(keyOrPath)
	if err != nil {
		return nil, err
	}
	key, err := ParsePublicKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", keyOrPath, err)
	}
	return key, nil
}

func readKeyFile(path string) ([]byte, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxKeyFile+1))
	if err != nil {
		return nil, nil, err
	}
	if len(text) > maxKeyFile {
		return nil, nil, refuse("invalid_key", "%s is over %d bytes, too large for a key file; check the path", path, maxKeyFile)
	}
	info, err := file.Stat()
	return text, info, err
}
