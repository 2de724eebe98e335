package meshtcp

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
)

const (
	smallRequestBytes = 64 << 10 // the most that Genesis Mesh's own guard takes
	maxLargeRequests  = 8
)

// largeRequests bounds the memory that callers can tie up before they are authenticated.
type largeRequests chan struct{}

// read finds the end of the request by its syntax, since clients neither frame it nor close their side.
func (large largeRequests) read(conn io.Reader) (*signed.Request, *policy.Refusal) {
	var text json.RawMessage
	limited := &io.LimitedReader{R: conn, N: smallRequestBytes}
	head := json.NewDecoder(limited)
	err := head.Decode(&text)
	if errors.Is(err, io.ErrUnexpectedEOF) && limited.N == 0 {
		select {
		case large <- struct{}{}:
			defer func() { <-large }()
		default:
			return nil, policy.Refuse(policy.GuardBusy, "the guard is reading as many large requests as it takes; try again shortly")
		}
		limited.N = policy.MaxRequestBytes - smallRequestBytes
		err = json.NewDecoder(io.MultiReader(head.Buffered(), limited)).Decode(&text)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && limited.N == 0:
		return nil, policy.Refuse(policy.RequestTooLarge, "the request is larger than %d MiB; pass large data in a file", policy.MaxRequestBytes>>20)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, policy.Refuse(policy.MalformedRequest, "no whole request arrived within %v; send one JSON object at once", ioTimeout)
	case err != nil:
		return nil, policy.Refuse(policy.MalformedRequest, "the request is not whole, valid JSON; send one JSON object in UTF-8, with no byte order mark")
	}
	request, err := signed.ParseRequest(text)
	if err != nil {
		return nil, policy.Refuse(policy.MalformedRequest, "the request cannot be read: %v", err)
	}
	return request, nil
}
