package docs

import "testing"

func TestEvidencePage(t *testing.T) {
	shell(t, append([]string{setUp(t)}, blocks(t, "evidence.md", "sh")...)...)
}
