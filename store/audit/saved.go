package audit

import (
	"bytes"
	"encoding/json"
	"strings"
)

const byteOrderMark = "\ufeff"

// TailBytes from the end of a file are enough for SavedCheckpoint.
const TailBytes = 256 << 10

// SavedCheckpoint finds the signed note in a file as a person may have saved it: by itself, or as the
// "checkpoint" of a last line of JSON, as in an export or a proof. It does not verify it.
func SavedCheckpoint(file []byte) (string, error) {
	if err := checkEncoding(file); err != nil {
		return "", err
	}
	lines := strings.Split(strings.TrimSpace(strings.TrimPrefix(string(file), byteOrderMark)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	text := strings.Join(lines, "\n")
	var last struct{ Checkpoint string }
	if json.Unmarshal([]byte(lines[len(lines)-1]), &last) == nil && last.Checkpoint != "" {
		return last.Checkpoint, nil
	}
	if !strings.HasPrefix(text, originPrefix) || len(lines) == 1 {
		return "", fault(Malformed, "it is no checkpoint, and does not end with one; give the output of `genesisguard log checkpoint` or `log export`, with LF or CRLF line ends")
	}
	return text + "\n", nil
}

func checkEncoding(start []byte) error {
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return fault(Malformed, "the file is UTF-16; save it as UTF-8")
	}
	return nil
}
