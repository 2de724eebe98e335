package docs

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/server/guardtest"
)

// layers is contributing.md's table. The first pattern that matches a package says what it may import.
var layers = [][2]string{
	{`gen/.*|policy/(signed|quote)`, ``},
	{`policy.*`, `policy/.*`},
	{`exec.*`, `exec/.*`},
	{`store.*`, `policy/signed|store/.*`},
	{`server/guard`, `policy.*|exec.*|store.*`},
	{`server/(guardtest|bench|faults).*`, `.*`},
	{`server.*`, `gen/.*|policy.*|exec.*|store.*|server/.*`},
	{`client.*`, `gen/.*|policy/(signed|quote)|client.*`},
	{`cmd/.*|deploy/.*`, `.*`},
}

func matches(pattern, name string) bool {
	return regexp.MustCompile("^(" + pattern + ")$").MatchString(name)
}

func mayImport(from, to string) bool {
	own, inside := strings.CutPrefix(to, "github.com/genesisguard/genesisguard/")
	if !inside {
		return from != "policy" || !matches(`os.*|net.*|syscall|io/ioutil|.*\..*`, to)
	}
	for _, layer := range layers {
		if matches(layer[0], from) {
			return matches(layer[1], own)
		}
	}
	return false
}

func TestImportsFollowTheLayers(t *testing.T) {
	if mayImport("client", "github.com/genesisguard/genesisguard/store") || mayImport("policy", "os") {
		t.Fatal("the table forbids nothing")
	}
	guardtest.Must(t, fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && matches(`\..+|node_modules|testdata`, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !mayImport(path.Dir(name), imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return nil
	}))
}
