package signed

import "crypto/ed25519"

// VerifyReceipt reads a receipt and checks that one of the guard's keys signed it.
func VerifyReceipt(receiptJSON []byte, keys []ed25519.PublicKey) (*Receipt, error) {
	receipt, err := ParseReceipt(receiptJSON)
	if err != nil {
		return nil, err
	}
	return receipt, receipt.Verify(keys...)
}

// VerifyRecord does the same for an execution record. Unless receiptJSON is empty, it also verifies that
// receipt, and that the two describe one run.
func VerifyRecord(recordJSON, receiptJSON []byte, keys []ed25519.PublicKey) (*Record, *Receipt, error) {
	record, err := ParseRecord(recordJSON)
	if err != nil {
		return nil, nil, err
	}
	if err := record.Verify(keys...); err != nil || len(receiptJSON) == 0 {
		return record, nil, err
	}
	receipt, err := VerifyReceipt(receiptJSON, keys)
	if err != nil {
		return record, nil, err
	}
	return record, receipt, record.Covers(receipt)
}
