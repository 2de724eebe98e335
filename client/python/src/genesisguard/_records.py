"""The signed records, with their members named as in docs/formats.md."""

from typing import Literal, TypedDict


class Signature(TypedDict):
    key_id: str
    sig: str


class Receipt(TypedDict):
    """Genesis Mesh's receipt, for a command that ran to its end."""

    receipt_id: str
    request_id: str
    agent_sovereign_id: str
    capability: str
    decision_id: str
    subprocess_pid: int
    subprocess_exit_code: int | None
    mediated_at: str
    completed_at: str | None
    guard_sovereign_id: str
    signature: Signature


class Peer(TypedDict):
    transport: Literal["unix", "tcp", "direct"]
    uid: int
    pid: int


class Sandbox(TypedDict):
    kind: Literal["strict", "open", "none"]
    landlock_abi: int
    network: Literal["none", "hosts", "all"]
    hosts: list[str]
    unix_sockets: bool
    uid: int


class OutputDigest(TypedDict):
    sha256: str
    bytes: int
    truncated: bool


class Record(TypedDict):
    """The execution record: what ran, on whose authority, under what confinement, and how it ended."""

    record_version: int
    record_id: str
    request_id: str
    agent_sovereign_id: str
    guard_sovereign_id: str
    capability: str
    receipt_digest: str
    token_id: str
    token_issuer: str
    decision_id: str
    agreement_id: str
    peer: Peer
    rule: str
    rule_digest: str
    policy_digest: str
    argv: list[str]
    executable: str
    executable_digest: str
    directory: str
    consequence: str
    hold_id: str
    approvers: list[str]
    grant_id: str
    secrets: list[str]
    sandbox: Sandbox
    mode: Literal["advisory", "mandatory"]
    outcome: Literal["exited", "timed_out", "cancelled", "revoked", "frozen", "spawn_failed", "outcome_unknown"]
    exit_code: int | None
    admitted_at: str
    completed_at: str
    stdout: OutputDigest
    stderr: OutputDigest
    signature: Signature
