from genesisguard.v1 import hold_pb2 as _hold_pb2
from genesisguard.v1 import log_pb2 as _log_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListHoldsRequest(_message.Message):
    __slots__ = ("all", "page_size", "page_token")
    ALL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    all: bool
    page_size: int
    page_token: str
    def __init__(self, all: bool = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListHoldsResponse(_message.Message):
    __slots__ = ("holds", "next_page_token")
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    holds: _containers.RepeatedCompositeFieldContainer[_hold_pb2.Hold]
    next_page_token: str
    def __init__(self, holds: _Optional[_Iterable[_Union[_hold_pb2.Hold, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetHoldRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetHoldResponse(_message.Message):
    __slots__ = ("hold", "stdin")
    HOLD_FIELD_NUMBER: _ClassVar[int]
    STDIN_FIELD_NUMBER: _ClassVar[int]
    hold: _hold_pb2.Hold
    stdin: bytes
    def __init__(self, hold: _Optional[_Union[_hold_pb2.Hold, _Mapping]] = ..., stdin: _Optional[bytes] = ...) -> None: ...

class WatchHoldsRequest(_message.Message):
    __slots__ = ("after",)
    AFTER_FIELD_NUMBER: _ClassVar[int]
    after: int
    def __init__(self, after: _Optional[int] = ...) -> None: ...

class WatchHoldsResponse(_message.Message):
    __slots__ = ("hold", "cursor")
    HOLD_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    hold: _hold_pb2.Hold
    cursor: int
    def __init__(self, hold: _Optional[_Union[_hold_pb2.Hold, _Mapping]] = ..., cursor: _Optional[int] = ...) -> None: ...

class ApproveHoldRequest(_message.Message):
    __slots__ = ("id", "duration", "uses", "any_args")
    ID_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    ANY_ARGS_FIELD_NUMBER: _ClassVar[int]
    id: str
    duration: _duration_pb2.Duration
    uses: int
    any_args: bool
    def __init__(self, id: _Optional[str] = ..., duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., uses: _Optional[int] = ..., any_args: bool = ...) -> None: ...

class ApproveHoldResponse(_message.Message):
    __slots__ = ("hold", "grant")
    HOLD_FIELD_NUMBER: _ClassVar[int]
    GRANT_FIELD_NUMBER: _ClassVar[int]
    hold: _hold_pb2.Hold
    grant: _hold_pb2.Grant
    def __init__(self, hold: _Optional[_Union[_hold_pb2.Hold, _Mapping]] = ..., grant: _Optional[_Union[_hold_pb2.Grant, _Mapping]] = ...) -> None: ...

class DenyHoldRequest(_message.Message):
    __slots__ = ("id", "reason")
    ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    id: str
    reason: str
    def __init__(self, id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class DenyHoldResponse(_message.Message):
    __slots__ = ("hold",)
    HOLD_FIELD_NUMBER: _ClassVar[int]
    hold: _hold_pb2.Hold
    def __init__(self, hold: _Optional[_Union[_hold_pb2.Hold, _Mapping]] = ...) -> None: ...

class ListGrantsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListGrantsResponse(_message.Message):
    __slots__ = ("grants", "next_page_token")
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    grants: _containers.RepeatedCompositeFieldContainer[_hold_pb2.Grant]
    next_page_token: str
    def __init__(self, grants: _Optional[_Iterable[_Union[_hold_pb2.Grant, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class AddGrantRequest(_message.Message):
    __slots__ = ("agent_id", "rule", "pins", "duration", "uses")
    class PinsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _hold_pb2.Values
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_hold_pb2.Values, _Mapping]] = ...) -> None: ...
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    PINS_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    rule: str
    pins: _containers.MessageMap[str, _hold_pb2.Values]
    duration: _duration_pb2.Duration
    uses: int
    def __init__(self, agent_id: _Optional[str] = ..., rule: _Optional[str] = ..., pins: _Optional[_Mapping[str, _hold_pb2.Values]] = ..., duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., uses: _Optional[int] = ...) -> None: ...

class AddGrantResponse(_message.Message):
    __slots__ = ("grant",)
    GRANT_FIELD_NUMBER: _ClassVar[int]
    grant: _hold_pb2.Grant
    def __init__(self, grant: _Optional[_Union[_hold_pb2.Grant, _Mapping]] = ...) -> None: ...

class RevokeGrantRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class RevokeGrantResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RevokeRequest(_message.Message):
    __slots__ = ("token_id", "decision_id", "agreement_id", "agent_id", "reason")
    TOKEN_ID_FIELD_NUMBER: _ClassVar[int]
    DECISION_ID_FIELD_NUMBER: _ClassVar[int]
    AGREEMENT_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    token_id: str
    decision_id: str
    agreement_id: str
    agent_id: str
    reason: str
    def __init__(self, token_id: _Optional[str] = ..., decision_id: _Optional[str] = ..., agreement_id: _Optional[str] = ..., agent_id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class RevokeResponse(_message.Message):
    __slots__ = ("commands_ended",)
    COMMANDS_ENDED_FIELD_NUMBER: _ClassVar[int]
    commands_ended: int
    def __init__(self, commands_ended: _Optional[int] = ...) -> None: ...

class FreezeRequest(_message.Message):
    __slots__ = ("reason",)
    REASON_FIELD_NUMBER: _ClassVar[int]
    reason: str
    def __init__(self, reason: _Optional[str] = ...) -> None: ...

class FreezeResponse(_message.Message):
    __slots__ = ("commands_ended",)
    COMMANDS_ENDED_FIELD_NUMBER: _ClassVar[int]
    commands_ended: int
    def __init__(self, commands_ended: _Optional[int] = ...) -> None: ...

class UnfreezeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class UnfreezeResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReloadRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReloadResponse(_message.Message):
    __slots__ = ("policy_digest", "rules", "warnings")
    POLICY_DIGEST_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    policy_digest: str
    rules: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, policy_digest: _Optional[str] = ..., rules: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ("guard_id", "version", "started_at", "policy_digest", "rules", "frozen", "running", "queued", "pending_holds", "grants", "log_size", "landlock_abi", "sandbox_lacks", "unauthenticated_refusals", "confined_agents", "warnings")
    GUARD_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    POLICY_DIGEST_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    PENDING_HOLDS_FIELD_NUMBER: _ClassVar[int]
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    LOG_SIZE_FIELD_NUMBER: _ClassVar[int]
    LANDLOCK_ABI_FIELD_NUMBER: _ClassVar[int]
    SANDBOX_LACKS_FIELD_NUMBER: _ClassVar[int]
    UNAUTHENTICATED_REFUSALS_FIELD_NUMBER: _ClassVar[int]
    CONFINED_AGENTS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    guard_id: str
    version: str
    started_at: _timestamp_pb2.Timestamp
    policy_digest: str
    rules: int
    frozen: bool
    running: int
    queued: int
    pending_holds: int
    grants: int
    log_size: int
    landlock_abi: int
    sandbox_lacks: _containers.RepeatedScalarFieldContainer[str]
    unauthenticated_refusals: int
    confined_agents: _containers.RepeatedScalarFieldContainer[str]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, guard_id: _Optional[str] = ..., version: _Optional[str] = ..., started_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., policy_digest: _Optional[str] = ..., rules: _Optional[int] = ..., frozen: bool = ..., running: _Optional[int] = ..., queued: _Optional[int] = ..., pending_holds: _Optional[int] = ..., grants: _Optional[int] = ..., log_size: _Optional[int] = ..., landlock_abi: _Optional[int] = ..., sandbox_lacks: _Optional[_Iterable[str]] = ..., unauthenticated_refusals: _Optional[int] = ..., confined_agents: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class PlanConfinementRequest(_message.Message):
    __slots__ = ("agent_id",)
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    def __init__(self, agent_id: _Optional[str] = ...) -> None: ...

class PlanConfinementResponse(_message.Message):
    __slots__ = ("programs", "workspaces", "protected_paths", "agent_uid", "confinement_required", "guard_uid", "open_rules", "arbitrary_code_rules", "shares_uid_with", "network_rules")
    PROGRAMS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACES_FIELD_NUMBER: _ClassVar[int]
    PROTECTED_PATHS_FIELD_NUMBER: _ClassVar[int]
    AGENT_UID_FIELD_NUMBER: _ClassVar[int]
    CONFINEMENT_REQUIRED_FIELD_NUMBER: _ClassVar[int]
    GUARD_UID_FIELD_NUMBER: _ClassVar[int]
    OPEN_RULES_FIELD_NUMBER: _ClassVar[int]
    ARBITRARY_CODE_RULES_FIELD_NUMBER: _ClassVar[int]
    SHARES_UID_WITH_FIELD_NUMBER: _ClassVar[int]
    NETWORK_RULES_FIELD_NUMBER: _ClassVar[int]
    programs: _containers.RepeatedScalarFieldContainer[str]
    workspaces: _containers.RepeatedScalarFieldContainer[str]
    protected_paths: _containers.RepeatedScalarFieldContainer[str]
    agent_uid: int
    confinement_required: bool
    guard_uid: int
    open_rules: _containers.RepeatedScalarFieldContainer[str]
    arbitrary_code_rules: _containers.RepeatedScalarFieldContainer[str]
    shares_uid_with: _containers.RepeatedScalarFieldContainer[str]
    network_rules: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, programs: _Optional[_Iterable[str]] = ..., workspaces: _Optional[_Iterable[str]] = ..., protected_paths: _Optional[_Iterable[str]] = ..., agent_uid: _Optional[int] = ..., confinement_required: bool = ..., guard_uid: _Optional[int] = ..., open_rules: _Optional[_Iterable[str]] = ..., arbitrary_code_rules: _Optional[_Iterable[str]] = ..., shares_uid_with: _Optional[_Iterable[str]] = ..., network_rules: _Optional[_Iterable[str]] = ...) -> None: ...

class RegisterConfinementRequest(_message.Message):
    __slots__ = ("agent_id", "uid", "gid", "groups", "argv")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    GID_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    ARGV_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    uid: int
    gid: int
    groups: _containers.RepeatedScalarFieldContainer[int]
    argv: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, agent_id: _Optional[str] = ..., uid: _Optional[int] = ..., gid: _Optional[int] = ..., groups: _Optional[_Iterable[int]] = ..., argv: _Optional[_Iterable[str]] = ...) -> None: ...

class RegisterConfinementResponse(_message.Message):
    __slots__ = ("reporter_token",)
    REPORTER_TOKEN_FIELD_NUMBER: _ClassVar[int]
    reporter_token: str
    def __init__(self, reporter_token: _Optional[str] = ...) -> None: ...

class ListLogRequest(_message.Message):
    __slots__ = ("filter", "newest_first", "page_size", "page_token")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    filter: _log_pb2.LogFilter
    newest_first: bool
    page_size: int
    page_token: str
    def __init__(self, filter: _Optional[_Union[_log_pb2.LogFilter, _Mapping]] = ..., newest_first: bool = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListLogResponse(_message.Message):
    __slots__ = ("entries", "next_page_token", "log_size", "pruned")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    LOG_SIZE_FIELD_NUMBER: _ClassVar[int]
    PRUNED_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[_log_pb2.LogEntry]
    next_page_token: str
    log_size: int
    pruned: int
    def __init__(self, entries: _Optional[_Iterable[_Union[_log_pb2.LogEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., log_size: _Optional[int] = ..., pruned: _Optional[int] = ...) -> None: ...

class WatchLogRequest(_message.Message):
    __slots__ = ("filter",)
    FILTER_FIELD_NUMBER: _ClassVar[int]
    filter: _log_pb2.LogFilter
    def __init__(self, filter: _Optional[_Union[_log_pb2.LogFilter, _Mapping]] = ...) -> None: ...

class WatchLogResponse(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _log_pb2.LogEntry
    def __init__(self, entry: _Optional[_Union[_log_pb2.LogEntry, _Mapping]] = ...) -> None: ...

class ExportLogRequest(_message.Message):
    __slots__ = ("first_index",)
    FIRST_INDEX_FIELD_NUMBER: _ClassVar[int]
    first_index: int
    def __init__(self, first_index: _Optional[int] = ...) -> None: ...

class ExportLogResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class PruneLogRequest(_message.Message):
    __slots__ = ("checkpoint", "before")
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    checkpoint: str
    before: _timestamp_pb2.Timestamp
    def __init__(self, checkpoint: _Optional[str] = ..., before: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class PruneLogResponse(_message.Message):
    __slots__ = ("dropped", "first_kept", "stopped_at_running")
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    FIRST_KEPT_FIELD_NUMBER: _ClassVar[int]
    STOPPED_AT_RUNNING_FIELD_NUMBER: _ClassVar[int]
    dropped: int
    first_kept: int
    stopped_at_running: bool
    def __init__(self, dropped: _Optional[int] = ..., first_kept: _Optional[int] = ..., stopped_at_running: bool = ...) -> None: ...

class BackupRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BackupResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
