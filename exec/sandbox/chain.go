package sandbox

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxChain ends the search in scripts that name each other.
const maxChain = 16

// Chain returns a program and all that must be started for it to run: its ELF loader, the interpreters of
// its #! lines, and the X of "env X", found on searchPath. The error names a link that is missing.
func Chain(program, searchPath string) ([]string, error) {
	first, err := LookPath(program, searchPath)
	if err != nil {
		return nil, err
	}
	chain := []string{first}
	for i := 0; i < len(chain) && i < maxChain; i++ {
		for _, name := range interpreters(chain[i]) {
			next, err := LookPath(name, searchPath)
			if err != nil {
				return chain, fmt.Errorf("%s needs an interpreter: %w", chain[i], err)
			}
			if !slices.Contains(chain, next) {
				chain = append(chain, next)
			}
		}
	}
	return chain, nil
}

// LookPath finds an executable file by its absolute path, or by its name in the absolute directories of searchPath.
func LookPath(name, searchPath string) (string, error) {
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) || !executable(name) {
			return "", fmt.Errorf("%q is not the full path of an executable file: install it, or correct the path", name)
		}
		return name, nil
	}
	for _, dir := range filepath.SplitList(cmp.Or(searchPath, os.Getenv("PATH"))) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && executable(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%q is not on PATH: install it, or add its directory to PATH", name)
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func interpreters(path string) []string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	head := make([]byte, 2048)
	n, _ := file.ReadAt(head, 0)
	if script, ok := bytes.CutPrefix(head[:n], []byte("#!")); ok {
		return shebang(string(script))
	}
	offset, size := loaderField(head[:n])
	if size == 0 || size > uint64(len(head)) {
		return nil
	}
	loader := make([]byte, size)
	if _, err := file.ReadAt(loader, int64(offset)); err != nil {
		return nil
	}
	return []string{string(bytes.TrimRight(loader, "\x00"))}
}

// shebang reads what follows "#!". A carriage return stays in the name, as it does for the kernel.
func shebang(script string) []string {
	line, _, _ := strings.Cut(script, "\n")
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if len(words) == 0 {
		return nil
	}
	if filepath.Base(words[0]) == "env" {
		for i := 1; i < len(words); i++ {
			switch word := strings.TrimPrefix(words[i], "-S"); {
			case word == "-u" || word == "-C":
				i++
			case word != "" && word[0] != '-' && !strings.Contains(word, "="):
				return []string{words[0], word}
			}
		}
	}
	return words[:1]
}

// loaderField finds PT_INTERP in the first bytes of a 64-bit ELF file. elf.NewFile would read every section too.
func loaderField(head []byte) (offset, size uint64) {
	const headerSize, entrySize = 64, 56
	if len(head) < headerSize || !bytes.HasPrefix(head, []byte(elf.ELFMAG)) || elf.Class(head[elf.EI_CLASS]) != elf.ELFCLASS64 {
		return 0, 0
	}
	order := binary.LittleEndian
	table := head[min(order.Uint64(head[32:]), uint64(len(head))):]
	for count := order.Uint16(head[56:]); count > 0 && len(table) >= entrySize; count, table = count-1, table[entrySize:] {
		if elf.ProgType(order.Uint32(table)) == elf.PT_INTERP {
			return order.Uint64(table[8:]), order.Uint64(table[32:])
		}
	}
	return 0, 0
}
