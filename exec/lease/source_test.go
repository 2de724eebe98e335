package lease

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

func fileSource(t testing.TB, name, value string, patterns ...string) Source {
	t.Helper()
	source := Source{Name: name, File: filepath.Join(t.TempDir(), "file")}
	if err := os.WriteFile(source.File, []byte(value), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range patterns {
		source.Redact = append(source.Redact, regexp.MustCompile(pattern))
	}
	return source
}

func read(t testing.TB, source Source) Secret {
	t.Helper()
	secret, err := source.Read()
	if err != nil {
		t.Fatal(err)
	}
	return secret
}

func TestSourcesAreReadAfresh(t *testing.T) {
	file := fileSource(t, "key", "")
	t.Setenv("CREDENTIALS_DIRECTORY", filepath.Dir(file.File))
	credential, variable := Source{Name: "key", Credential: "file"}, Source{Name: "key", Env: "KEY"}
	if file.Path() != file.File || credential.Path() != file.File || variable.Path() != "" {
		t.Errorf("paths: %q, %q, %q", file.Path(), credential.Path(), variable.Path())
	}
	for saved, want := range map[string]string{
		"made-up-1": "made-up-1", "made-up-2\n": "made-up-2", "\ufeffmade-up-3\r\n\r\n": "made-up-3", " made\nup-4 \n": " made\nup-4 ",
	} {
		t.Setenv("KEY", saved)
		if err := os.WriteFile(file.File, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, source := range []Source{file, credential, variable} {
			if secret := read(t, source); secret.AsVariable() != want || string(secret.AsFile()) != saved {
				t.Errorf("%+v: %q and %q from %q", source, secret.AsVariable(), secret.AsFile(), saved)
			}
		}
	}
}

func TestBadSources(t *testing.T) {
	t.Setenv("CREDENTIALS_DIRECTORY", "")
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, source := range map[string]Source{
		"it is empty":         fileSource(t, "key", "\ufeff \r\n"),
		"it is too short":     fileSource(t, "key", "hush\n\n\n"),
		"larger than 64 KiB":  fileSource(t, "key", strings.Repeat("hush", maxSize)),
		"finds nothing":       fileSource(t, "key", "hush-hush", "password=(.*)"),
		"a part too short":    fileSource(t, "key", "hush-hush", "-(.*)"),
		"narrow them":         fileSource(t, "key", strings.Repeat("hush", maxSize/4), "((.*))"),
		"no such file":        {Name: "key", File: fifo + ".missing"},
		"not a regular file":  {Name: "key", File: fifo},
		"no variable MISSING": {Name: "key", Env: "MISSING"},
		"LoadCredential=":     {Name: "key", Credential: "key"},
		"is a path":           {Name: "key", Credential: "../key"},
		"exactly one":         {Name: "key", File: fifo, Env: "PATH"},
	} {
		_, err := source.Read()
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "secret key: ") || !strings.Contains(text, want) || strings.Contains(text, "hush") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestSecretPrintsAsItsName(t *testing.T) {
	// Whatever is printed must be the same for two values, but for addresses.
	printed := func(value string) string {
		var out bytes.Buffer
		secret := read(t, fileSource(t, "the-name", value))
		log := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zapcore.EncoderConfig{}), zapcore.AddSync(&out), zap.InfoLevel))
		for _, holder := range []any{secret, &secret, []Lease{{Secret: secret}}, struct{ unexported Secret }{secret}} {
			for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
				fmt.Fprintf(&out, verb+"\n", holder)
			}
			log.Info("", zap.Any("any", holder), zap.Reflect("reflected", holder))
		}
		encoded, _ := json.Marshal(secret)
		if got := fmt.Sprintf("%v %#v %x %d %s", secret, secret, secret, secret, encoded); got != `the-name the-name the-name the-name "the-name"` {
			t.Errorf("got %s", got)
		}
		return regexp.MustCompile(`\)[=(]0x[0-9a-f]+|[ :]0x[0-9a-f]+\}`).ReplaceAllString(out.String(), "")
	}
	if a, b := printed("made-up-value"), printed("another"); a != b {
		t.Errorf("the value shows:\n%s\n%s", a, b)
	}
}
