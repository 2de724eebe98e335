package meshtcp

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/genesisguard/genesisguard/policy"
)

const sample = `{"request_id":"r","agent_sovereign_id":"a","requested_capability":"c","decision_id":"d",` +
	`"subprocess_command":["echo","}\"é"],"requested_at":"2026-01-02T03:04:05Z"}`

// ofSize is the sample, with its last argument stretched.
func ofSize(size int) string {
	return strings.Replace(sample, "é", "é"+strings.Repeat("x", size-len(sample)), 1)
}

func TestSizesAroundTheLimits(t *testing.T) {
	large := make(largeRequests, 1)
	for _, size := range []int{smallRequestBytes - 1, smallRequestBytes, smallRequestBytes + 1, policy.MaxRequestBytes} {
		if request, refusal := large.read(strings.NewReader(ofSize(size))); refusal != nil || len(request.Command[1]) != size-len(sample)+4 {
			t.Errorf("%d bytes: %v", size, refusal)
		}
	}
	if _, refusal := large.read(strings.NewReader(ofSize(policy.MaxRequestBytes + 1))); refusal == nil || refusal.Reason != policy.RequestTooLarge {
		t.Errorf("one byte too many: %v", refusal)
	}
}

func TestLargeRequestsAreBoundedAndSmallOnesPass(t *testing.T) {
	large := make(largeRequests, 1)
	stalled, feed := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = large.read(stalled)
	}()
	_, _ = io.WriteString(feed, ofSize(4 * smallRequestBytes)[:2*smallRequestBytes])
	if _, refusal := large.read(strings.NewReader(ofSize(2 * smallRequestBytes))); refusal == nil || refusal.Reason != policy.GuardBusy {
		t.Errorf("a second large request: %v", refusal)
	}
	if _, refusal := large.read(strings.NewReader(sample)); refusal != nil {
		t.Errorf("a small request: %v", refusal)
	}
	feed.Close()
	<-ended
	if _, refusal := large.read(strings.NewReader(ofSize(2 * smallRequestBytes))); refusal != nil {
		t.Errorf("once there is room: %v", refusal)
	}
}

// FuzzRead checks that the answer does not depend on how the bytes arrive, and that a request is read back as written.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{sample, sample + "\n{", sample[:40], "\ufeff" + sample, "", "[]", "12", `{"request_id":1}`, `{"a":1,"a":2}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		large := make(largeRequests, 1)
		whole, refusal := large.read(bytes.NewReader(data))
		split, splitRefusal := large.read(iotest.OneByteReader(bytes.NewReader(data)))
		if (whole == nil) == (refusal == nil) || (refusal == nil) != (splitRefusal == nil) {
			t.Fatalf("whole: %v, %v; split: %v, %v", whole, refusal, split, splitRefusal)
		}
		if refusal != nil {
			if *refusal != *splitRefusal {
				t.Fatalf("whole: %v; split: %v", refusal, splitRefusal)
			}
			return
		}
		again, refusal := large.read(bytes.NewReader(whole.JSON()))
		if refusal != nil || !bytes.Equal(again.JSON(), whole.JSON()) {
			t.Fatalf("%s is not read back as written: %v", whole.JSON(), refusal)
		}
	})
}
