package signed

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func keyFile(t *testing.T, text []byte, mode fs.FileMode) string {
	path := filepath.Join(t.TempDir(), "a.key")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(path, mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	for n := range byte(100) {
		private, public := testKey(n)
		id := []string{"", "agent", "two\nlines\r\n" + publicHeading, privateHeading}[n%4]
		for _, save := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", " \r\n") + "\r\n\r\n" },
			func(s string) string { return s[len(s)-45 : len(s)-1] },
			func(s string) string { return s[:len(s)-20] + "\n" + s[len(s)-20:] },
		} {
			if !private.Equal(must(ParsePrivateKey([]byte(save(string(FormatPrivateKey(private, id))))))) ||
				!public.Equal(must(ReadPublicKey(save(string(FormatPublicKey(public, id)))))) {
				t.Fatalf("key %d came back changed", n)
			}
		}
	}
}

func TestWrongKeysAreNamedAndNotEchoed(t *testing.T) {
	private, public := testKey(1)
	secret := FormatPrivateKey(private, "a")
	wantError(t, errorOf(ReadPrivateKey(keyFile(t, FormatPublicKey(public, "a"), 0o644))), "is a public key", ".key file")
	wantError(t, errorOf(ReadPublicKey(keyFile(t, secret, 0o600))), "is a private key", ".pub file")
	wantError(t, errorOf(ReadPublicKey("no/such.pub")), "no/such.pub", "no such file")
	wantError(t, errorOf(ReadPublicKey(t.TempDir())), "is a directory")
	wantError(t, errorOf(ReadPrivateKey(keyFile(t, make([]byte, maxKeyFile+1), 0o600))), "too large")
	wantError(t, errorOf(ParsePrivateKey([]byte("\xff\xfe#\x00"))), "UTF-16")
	wantError(t, errorOf(ParsePrivateKey(nil)), "32 bytes")
	for _, text := range []string{string(secret), KeyText(ed25519.PublicKey(private))} {
		if _, err := ReadPublicKey(text); err == nil || strings.Contains(err.Error(), KeyText(private.Seed())[:20]) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnExistingFileWinsOverAnInlineKey(t *testing.T) {
	_, inline := testKey(1)
	_, filed := testKey(2)
	t.Chdir(t.TempDir())
	name := KeyText(inline)
	if !inline.Equal(must(ReadPublicKey(name))) {
		t.Error("the inline key was not used")
	}
	must(0, os.MkdirAll(filepath.Dir(name), 0o700))
	must(0, os.WriteFile(name, FormatPublicKey(filed, ""), 0o600))
	if !filed.Equal(must(ReadPublicKey(name))) {
		t.Error("the file was not used")
	}
}

func TestPrivateKeyPermissions(t *testing.T) {
	private, _ := testKey(1)
	check := func(t *testing.T, owner int, accepted map[fs.FileMode]bool) {
		for _, mode := range []fs.FileMode{0o600, 0o400, 0o440, 0o640, 0o660, 0o604, 0o602, 0o644} {
			path := keyFile(t, FormatPrivateKey(private, ""), mode)
			must(0, os.Chown(path, owner, -1))
			if key, err := ReadPrivateKey(path); !accepted[mode] {
				wantError(t, err, "chmod 600 "+path)
			} else if !private.Equal(key) {
				t.Errorf("mode %o: %v", mode, err)
			}
		}
	}
	t.Run("owned by a user", func(t *testing.T) {
		owner := os.Geteuid()
		if owner == 0 {
			owner = 65534
		}
		check(t, owner, map[fs.FileMode]bool{0o600: true, 0o400: true})
	})
	t.Run("owned by root", func(t *testing.T) {
		testkit.Root(t)
		check(t, 0, map[fs.FileMode]bool{0o600: true, 0o400: true, 0o440: true, 0o640: true})
	})
}

func TestKeysForWhichAnyoneCanSignAreRefused(t *testing.T) {
	zeros, ones := strings.Repeat("00", 31), strings.Repeat("ff", 30)+"7f"
	forged := must(hex.DecodeString("01" + zeros + "00" + zeros)) // the neutral point, and the scalar 0
	for _, text := range []string{
		"00" + zeros, "01" + zeros, "ec" + ones, "ed" + ones, "ee" + ones,
		"26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
		"c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
	} {
		for _, sign := range []byte{0, 0x80} {
			key := must(hex.DecodeString(text))
			key[31] |= sign
			forgeable := false
			for message := range byte(100) {
				forgeable = forgeable || ed25519.Verify(key, []byte{message}, forged)
			}
			if !forgeable {
				t.Errorf("%x is not a weak key", key)
			}
			wantError(t, errorOf(ParsePublicKey([]byte(KeyText(key)))), "small order")
		}
	}
	wantError(t, errorOf(ParsePublicKey([]byte(KeyText(must(hex.DecodeString("02"+zeros)))))), "off the curve")
}

func FuzzKeys(f *testing.F) {
	private, public := testKey(1)
	f.Add(FormatPrivateKey(private, "a"))
	f.Add(FormatPublicKey(public, "a"))
	f.Add([]byte(KeyText(public)))
	f.Fuzz(func(t *testing.T, text []byte) {
		if key, err := ParsePublicKey(text); err == nil && !bytes.Equal(key, must(ParsePublicKey(FormatPublicKey(key, string(text))))) {
			t.Error("the public key came back changed")
		}
		if key, err := ParsePrivateKey(text); err == nil && !key.Equal(must(ParsePrivateKey(FormatPrivateKey(key, string(text))))) {
			t.Error("the private key came back changed")
		}
	})
}
