// The signed records, with their members named as in docs/formats.md.

interface Signature {
  key_id: string;
  sig: string;
}

/** Genesis Mesh's receipt, for a command that ran to its end. */
export interface Receipt {
  receipt_id: string;
  request_id: string;
  agent_sovereign_id: string;
  capability: string;
  decision_id: string;
  subprocess_pid: number;
  subprocess_exit_code: number | null;
  mediated_at: string;
  completed_at: string | null;
  guard_sovereign_id: string;
  signature: Signature;
}

export interface OutputDigest {
  sha256: string;
  bytes: number;
  truncated: boolean;
}

/** What ran, on whose authority, under what confinement, and how it ended. */
export interface ExecutionRecord {
  record_version: 1;
  record_id: string;
  request_id: string;
  agent_sovereign_id: string;
  guard_sovereign_id: string;
  capability: string;
  receipt_digest: string;
  token_id: string;
  token_issuer: string;
  decision_id: string;
  agreement_id: string;
  peer: { transport: "unix" | "tcp" | "direct"; uid: number; pid: number };
  rule: string;
  rule_digest: string;
  policy_digest: string;
  argv: string[];
  executable: string;
  executable_digest: string;
  directory: string;
  consequence: string;
  hold_id: string;
  approvers: string[];
  grant_id: string;
  secrets: string[];
  sandbox: {
    kind: "strict" | "open" | "none";
    landlock_abi: number;
    network: "none" | "hosts" | "all";
    hosts: string[];
    unix_sockets: boolean;
    uid: number;
  };
  mode: "advisory" | "mandatory";
  outcome: "exited" | "timed_out" | "cancelled" | "revoked" | "frozen" | "spawn_failed" | "outcome_unknown";
  exit_code: number | null;
  admitted_at: string;
  completed_at: string;
  stdout: OutputDigest;
  stderr: OutputDigest;
  signature: Signature;
}
