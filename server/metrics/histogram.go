package metrics

import (
	"fmt"
	"io"
	"time"
)

// firstBound doubles with each bucket, up to about four minutes.
const firstBound = 125 * time.Microsecond

type histogram struct {
	atMost [22]int64
	count  int64
	sum    float64
}

func (h *histogram) observe(took time.Duration) {
	h.count++
	h.sum += took.Seconds()
	for i := range h.atMost {
		if took <= firstBound<<i {
			h.atMost[i]++
		}
	}
}

func (h *histogram) write(w io.Writer, name, labels string) {
	before, alone := "", ""
	if labels != "" {
		before, alone = labels+",", "{"+labels+"}"
	}
	for i, count := range h.atMost {
		fmt.Fprintf(w, "%s_bucket{%sle=\"%g\"} %d\n", name, before, (firstBound << i).Seconds(), count)
	}
	fmt.Fprintf(w, "%s_bucket{%sle=\"+Inf\"} %d\n%[1]s_sum%[4]s %[5]g\n%[1]s_count%[4]s %[3]d\n", name, before, h.count, alone, h.sum)
}
