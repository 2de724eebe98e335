import { createHash, type KeyObject, verify } from "node:crypto";

import { messageOf, UnverifiedError } from "./errors.js";
import { canonical, isObject, type Members, parse } from "./json.js";
import { type Keys, publicKeys } from "./keys.js";
import type { ExecutionRecord, Receipt } from "./records.js";

type Text = string | Uint8Array;

export interface Evidence {
  record: ExecutionRecord;
  /** Missing if the command was cut off. */
  receipt?: Receipt;
}

const SHARED = ["request_id", "agent_sovereign_id", "guard_sovereign_id", "capability", "decision_id"];
const IN_RECEIPT = [...SHARED, "receipt_id", "subprocess_pid", "subprocess_exit_code", "mediated_at", "completed_at"];

/** Checks, offline, that one of the guard's keys signed a receipt. Throws UnverifiedError. */
export function verifyReceipt(receipt: Text, keys: Keys): Receipt {
  return readReceipt(receipt, publicKeys(keys)) as unknown as Receipt;
}

/** The same for an execution record. Given a receipt, it also checks that, and that the two describe one run. */
export function verifyRecord(record: Text, keys: Keys, options: { receipt?: Text } = {}): ExecutionRecord {
  return verifyBoth(record, options.receipt, publicKeys(keys)).record;
}

export function verifyBoth(recordJson: Text, receiptJson: Text | undefined, keys: KeyObject[]): Evidence {
  const record = parse(recordJson);
  if (!("record_version" in record)) {
    throw new UnverifiedError("missing_field", "this is not an execution record: it has no record_version");
  }
  if (record.record_version !== 1) {
    throw new UnverifiedError("unsupported_version", "this package reads record_version 1; use a newer release");
  }
  checkSignature(record, keys);
  const receipt = receiptJson === undefined ? undefined : readReceipt(receiptJson, keys);
  if (receipt && !covers(record, receipt)) {
    throw new UnverifiedError("receipt_mismatch", "the record is for another receipt; use the pair from one run");
  }
  return { record, receipt } as unknown as Evidence;
}

function covers(record: Members, receipt: Members): boolean {
  return (
    record.receipt_digest === createHash("sha256").update(signedForm(receipt)).digest("hex") &&
    record.exit_code === receipt.subprocess_exit_code &&
    SHARED.every((name) => record[name] === receipt[name])
  );
}

function readReceipt(text: Text, keys: KeyObject[]): Members {
  let receipt: Members;
  try {
    receipt = parse(text);
  } catch (error) {
    throw new UnverifiedError("malformed_receipt", messageOf(error));
  }
  if ("rejection_id" in receipt) {
    throw new UnverifiedError("not_a_receipt", "this is a rejection; only a command that ran to its end has a receipt");
  }
  const names = Object.keys(receipt).filter((name) => name !== "signature");
  if (names.length !== IN_RECEIPT.length || !IN_RECEIPT.every((name) => name in receipt)) {
    throw new UnverifiedError("malformed_receipt", "its members are not a receipt's; get it again from the guard");
  }
  checkSignature(receipt, keys);
  return receipt;
}

function signedForm(record: Members): Buffer {
  const unsigned = { ...record };
  delete unsigned.signature;
  return Buffer.from(canonical(unsigned));
}

function checkSignature(record: Members, keys: KeyObject[]): void {
  const { signature = null } = record;
  if (signature === null) {
    throw new UnverifiedError("missing_signature", "the record is not signed; ask the guard for a signed one");
  }
  if (
    isObject(signature) &&
    Object.keys(signature).length === 2 &&
    typeof signature.key_id === "string" &&
    typeof signature.sig === "string"
  ) {
    const [signed, raw] = [signedForm(record), Buffer.from(signature.sig, "base64")];
    if (keys.some((key) => verify(null, signed, key, raw))) return;
  }
  throw new UnverifiedError(
    "invalid_signature",
    "the record was changed after signing, or signed with another key; check the guard's key",
  );
}
