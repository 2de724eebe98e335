package audit

import (
	"crypto/ed25519"
	"encoding/json"
	"runtime"
	"sync"

	"github.com/genesisguard/genesisguard/policy/signed"
)

// batchBytes of entries wait to have their signatures checked on every core, which is most of the work.
const batchBytes = 1 << 20

type waitingEntry struct {
	index, line int64
	text        []byte
	isResult    bool
	fault       *Fault
}

// records checks the signed records and receipts within entries.
type records struct {
	keys    []ed25519.PublicKey
	waiting []waitingEntry
	bytes   int
	checked int64
}

func (r *records) add(index, line int64, entry []byte) error {
	r.waiting = append(r.waiting, waitingEntry{index: index, line: line, text: append([]byte{}, entry...)})
	if r.bytes += len(entry); r.bytes < batchBytes {
		return nil
	}
	return r.settle()
}

// settle returns the first fault among the entries that wait.
func (r *records) settle() error {
	batch, workers := r.waiting, runtime.GOMAXPROCS(0)
	r.waiting, r.bytes = nil, 0
	var group sync.WaitGroup
	for share := range workers {
		group.Go(func() {
			for i := share * len(batch) / workers; i < (share+1)*len(batch)/workers; i++ {
				batch[i].check(r.keys)
			}
		})
	}
	group.Wait()
	for _, entry := range batch {
		if entry.fault != nil {
			entry.fault.Line = entry.line
			return entry.fault.at(entry.index)
		}
		if entry.isResult {
			r.checked++
		}
	}
	return nil
}

func (e *waitingEntry) check(keys []ed25519.PublicKey) {
	var entry struct {
		Kind            string
		Record, Receipt json.RawMessage
	}
	if json.Unmarshal(e.text, &entry) != nil || entry.Kind == "" {
		e.fault = fault(Altered, "entry %d is not a JSON object with a kind", e.index)
		return
	}
	if e.isResult = entry.Kind == "result"; !e.isResult {
		return
	}
	record, receipt, err := signed.VerifyRecord(entry.Record, entry.Receipt, keys)
	if err != nil {
		e.fault = fault(BadRecord, "the record of entry %d does not verify: %v", e.index, err)
	} else if receipt == nil && record.ReceiptDigest != "" {
		e.fault = fault(BadRecord, "entry %d lacks the receipt that its record names", e.index)
	}
}
