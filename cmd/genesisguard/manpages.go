//go:build manpages

package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// Built with this tag, the program only writes its man pages into the directory that it is given. So the
// Markdown renderer stays out of the binary that is shipped.
func init() {
	root := newRoot()
	root.DisableAutoGenTag = true
	escapeMarkdown(root)
	cobra.CheckErr(doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "GenesisGuard " + version(), Manual: "GenesisGuard Manual"}, os.Args[1]))
	os.Exit(0)
}

// escapeMarkdown keeps help, which is plain text, from being read as markup.
func escapeMarkdown(cmd *cobra.Command) {
	cmd.Long = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`).Replace(cmd.Long)
	for _, child := range cmd.Commands() {
		escapeMarkdown(child)
	}
}
