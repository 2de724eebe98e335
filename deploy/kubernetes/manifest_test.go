package kubernetes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func withBinary(t *testing.T) deploytest.Shell {
	return deploytest.Shell{T: t, Dir: testkit.Dir(t), Env: []string{"PATH=" + filepath.Dir(guardtest.Binary(t)) + ":" + os.Getenv("PATH")}}
}

// manifest is the parts of agent.yaml that a kubelet acts on, from both of its documents.
type manifest struct {
	Data map[string]string
	Spec struct {
		Template struct{ Spec podSpec }
	}
}

type podSpec struct {
	Security struct {
		User    int `yaml:"runAsUser"`
		Group   int `yaml:"runAsGroup"`
		FSGroup int `yaml:"fsGroup"`
	} `yaml:"securityContext"`
	Sidecars   []container `yaml:"initContainers"`
	Containers []container
	Volumes    []struct {
		Name   string
		Secret struct {
			Name string      `yaml:"secretName"`
			Mode os.FileMode `yaml:"defaultMode"`
		}
	}
}

type container struct {
	Args       []string
	WorkingDir string `yaml:"workingDir"`
	Env        []struct {
		Name, Value string
		From        struct {
			Field struct {
				Path string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
		} `yaml:"valueFrom"`
	}
	Mounts []struct {
		Name     string
		Path     string `yaml:"mountPath"`
		ReadOnly bool   `yaml:"readOnly"`
	} `yaml:"volumeMounts"`
	Startup   probe `yaml:"startupProbe"`
	Readiness probe `yaml:"readinessProbe"`
	Liveness  probe `yaml:"livenessProbe"`
}

type probe struct{ Exec struct{ Command []string } }

func readManifest(t *testing.T) (m manifest) {
	documents := yaml.NewDecoder(strings.NewReader(deploytest.Read(t, "agent.yaml")))
	guardtest.Must(t, documents.Decode(&m))
	guardtest.Must(t, documents.Decode(&m))
	return m
}
