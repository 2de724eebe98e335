from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HoldState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HOLD_STATE_UNSPECIFIED: _ClassVar[HoldState]
    HOLD_STATE_PENDING: _ClassVar[HoldState]
    HOLD_STATE_APPROVED: _ClassVar[HoldState]
    HOLD_STATE_DENIED: _ClassVar[HoldState]
    HOLD_STATE_EXPIRED: _ClassVar[HoldState]
    HOLD_STATE_SPENT: _ClassVar[HoldState]
    HOLD_STATE_GRANTED: _ClassVar[HoldState]
HOLD_STATE_UNSPECIFIED: HoldState
HOLD_STATE_PENDING: HoldState
HOLD_STATE_APPROVED: HoldState
HOLD_STATE_DENIED: HoldState
HOLD_STATE_EXPIRED: HoldState
HOLD_STATE_SPENT: HoldState
HOLD_STATE_GRANTED: HoldState

class Hold(_message.Message):
    __slots__ = ("id", "state", "agent_id", "argv", "command", "directory", "executable", "rule", "floor", "consequence", "secrets", "env_names", "files", "stdin_bytes", "approvals_needed", "approvers", "denied_by", "denial", "grant_id", "created_at", "expires_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    ARGV_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    DIRECTORY_FIELD_NUMBER: _ClassVar[int]
    EXECUTABLE_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    FLOOR_FIELD_NUMBER: _ClassVar[int]
    CONSEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SECRETS_FIELD_NUMBER: _ClassVar[int]
    ENV_NAMES_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    STDIN_BYTES_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_NEEDED_FIELD_NUMBER: _ClassVar[int]
    APPROVERS_FIELD_NUMBER: _ClassVar[int]
    DENIED_BY_FIELD_NUMBER: _ClassVar[int]
    DENIAL_FIELD_NUMBER: _ClassVar[int]
    GRANT_ID_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    state: HoldState
    agent_id: str
    argv: _containers.RepeatedScalarFieldContainer[str]
    command: str
    directory: str
    executable: str
    rule: str
    floor: str
    consequence: str
    secrets: _containers.RepeatedScalarFieldContainer[str]
    env_names: _containers.RepeatedScalarFieldContainer[str]
    files: _containers.RepeatedScalarFieldContainer[str]
    stdin_bytes: int
    approvals_needed: int
    approvers: _containers.RepeatedScalarFieldContainer[str]
    denied_by: str
    denial: str
    grant_id: str
    created_at: _timestamp_pb2.Timestamp
    expires_at: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., state: _Optional[_Union[HoldState, str]] = ..., agent_id: _Optional[str] = ..., argv: _Optional[_Iterable[str]] = ..., command: _Optional[str] = ..., directory: _Optional[str] = ..., executable: _Optional[str] = ..., rule: _Optional[str] = ..., floor: _Optional[str] = ..., consequence: _Optional[str] = ..., secrets: _Optional[_Iterable[str]] = ..., env_names: _Optional[_Iterable[str]] = ..., files: _Optional[_Iterable[str]] = ..., stdin_bytes: _Optional[int] = ..., approvals_needed: _Optional[int] = ..., approvers: _Optional[_Iterable[str]] = ..., denied_by: _Optional[str] = ..., denial: _Optional[str] = ..., grant_id: _Optional[str] = ..., created_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., expires_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Values(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, values: _Optional[_Iterable[str]] = ...) -> None: ...

class Grant(_message.Message):
    __slots__ = ("id", "agent_id", "rule", "pins", "options_pinned", "options", "directory", "uses_left", "expires_at", "granted_by")
    class PinsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Values
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Values, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    PINS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_PINNED_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    DIRECTORY_FIELD_NUMBER: _ClassVar[int]
    USES_LEFT_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    GRANTED_BY_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent_id: str
    rule: str
    pins: _containers.MessageMap[str, Values]
    options_pinned: bool
    options: _containers.RepeatedScalarFieldContainer[str]
    directory: str
    uses_left: int
    expires_at: _timestamp_pb2.Timestamp
    granted_by: str
    def __init__(self, id: _Optional[str] = ..., agent_id: _Optional[str] = ..., rule: _Optional[str] = ..., pins: _Optional[_Mapping[str, Values]] = ..., options_pinned: bool = ..., options: _Optional[_Iterable[str]] = ..., directory: _Optional[str] = ..., uses_left: _Optional[int] = ..., expires_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., granted_by: _Optional[str] = ...) -> None: ...
