from genesisguard.v1 import hold_pb2 as _hold_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    STATUS_RAN: _ClassVar[Status]
    STATUS_REFUSED: _ClassVar[Status]
    STATUS_HELD: _ClassVar[Status]

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_RUN: _ClassVar[Verdict]
    VERDICT_HOLD: _ClassVar[Verdict]
    VERDICT_REFUSE: _ClassVar[Verdict]
STATUS_UNSPECIFIED: Status
STATUS_RAN: Status
STATUS_REFUSED: Status
STATUS_HELD: Status
VERDICT_UNSPECIFIED: Verdict
VERDICT_RUN: Verdict
VERDICT_HOLD: Verdict
VERDICT_REFUSE: Verdict

class SignedCall(_message.Message):
    __slots__ = ("body", "signature")
    BODY_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    body: bytes
    signature: bytes
    def __init__(self, body: _Optional[bytes] = ..., signature: _Optional[bytes] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("agent_id", "requested_at", "request_id", "token_json", "decision_json", "decision_id", "command", "hold_id", "page_token")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    REQUESTED_AT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_JSON_FIELD_NUMBER: _ClassVar[int]
    DECISION_JSON_FIELD_NUMBER: _ClassVar[int]
    DECISION_ID_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    HOLD_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    requested_at: _timestamp_pb2.Timestamp
    request_id: str
    token_json: str
    decision_json: str
    decision_id: str
    command: Command
    hold_id: str
    page_token: str
    def __init__(self, agent_id: _Optional[str] = ..., requested_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., request_id: _Optional[str] = ..., token_json: _Optional[str] = ..., decision_json: _Optional[str] = ..., decision_id: _Optional[str] = ..., command: _Optional[_Union[Command, _Mapping]] = ..., hold_id: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ("argv", "directory", "capability", "env_names", "consequence", "stdin", "stdin_follows")
    ARGV_FIELD_NUMBER: _ClassVar[int]
    DIRECTORY_FIELD_NUMBER: _ClassVar[int]
    CAPABILITY_FIELD_NUMBER: _ClassVar[int]
    ENV_NAMES_FIELD_NUMBER: _ClassVar[int]
    CONSEQUENCE_FIELD_NUMBER: _ClassVar[int]
    STDIN_FIELD_NUMBER: _ClassVar[int]
    STDIN_FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    argv: _containers.RepeatedScalarFieldContainer[str]
    directory: str
    capability: str
    env_names: _containers.RepeatedScalarFieldContainer[str]
    consequence: str
    stdin: bytes
    stdin_follows: bool
    def __init__(self, argv: _Optional[_Iterable[str]] = ..., directory: _Optional[str] = ..., capability: _Optional[str] = ..., env_names: _Optional[_Iterable[str]] = ..., consequence: _Optional[str] = ..., stdin: _Optional[bytes] = ..., stdin_follows: bool = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("status", "request_id", "reason", "detail", "hold_id", "exit_code", "stdout", "stderr", "stdout_truncated", "stderr_truncated", "receipt_json", "record_json", "outcome", "replayed")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    HOLD_ID_FIELD_NUMBER: _ClassVar[int]
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    STDOUT_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    STDERR_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_JSON_FIELD_NUMBER: _ClassVar[int]
    RECORD_JSON_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FIELD_NUMBER: _ClassVar[int]
    status: Status
    request_id: str
    reason: str
    detail: str
    hold_id: str
    exit_code: int
    stdout: bytes
    stderr: bytes
    stdout_truncated: bool
    stderr_truncated: bool
    receipt_json: str
    record_json: str
    outcome: str
    replayed: bool
    def __init__(self, status: _Optional[_Union[Status, str]] = ..., request_id: _Optional[str] = ..., reason: _Optional[str] = ..., detail: _Optional[str] = ..., hold_id: _Optional[str] = ..., exit_code: _Optional[int] = ..., stdout: _Optional[bytes] = ..., stderr: _Optional[bytes] = ..., stdout_truncated: bool = ..., stderr_truncated: bool = ..., receipt_json: _Optional[str] = ..., record_json: _Optional[str] = ..., outcome: _Optional[str] = ..., replayed: bool = ...) -> None: ...

class Refusal(_message.Message):
    __slots__ = ("reason", "detail")
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    reason: str
    detail: str
    def __init__(self, reason: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class ExecuteRequest(_message.Message):
    __slots__ = ("call",)
    CALL_FIELD_NUMBER: _ClassVar[int]
    call: SignedCall
    def __init__(self, call: _Optional[_Union[SignedCall, _Mapping]] = ...) -> None: ...

class ExecuteResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class ExecuteStreamRequest(_message.Message):
    __slots__ = ("call", "stdin", "stdin_end", "signal", "stdout_closed", "stderr_closed")
    CALL_FIELD_NUMBER: _ClassVar[int]
    STDIN_FIELD_NUMBER: _ClassVar[int]
    STDIN_END_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    STDOUT_CLOSED_FIELD_NUMBER: _ClassVar[int]
    STDERR_CLOSED_FIELD_NUMBER: _ClassVar[int]
    call: SignedCall
    stdin: bytes
    stdin_end: bool
    signal: str
    stdout_closed: bool
    stderr_closed: bool
    def __init__(self, call: _Optional[_Union[SignedCall, _Mapping]] = ..., stdin: _Optional[bytes] = ..., stdin_end: bool = ..., signal: _Optional[str] = ..., stdout_closed: bool = ..., stderr_closed: bool = ...) -> None: ...

class Started(_message.Message):
    __slots__ = ("pid", "takes_stdin")
    PID_FIELD_NUMBER: _ClassVar[int]
    TAKES_STDIN_FIELD_NUMBER: _ClassVar[int]
    pid: int
    takes_stdin: bool
    def __init__(self, pid: _Optional[int] = ..., takes_stdin: bool = ...) -> None: ...

class ExecuteStreamResponse(_message.Message):
    __slots__ = ("started", "stdout", "stderr", "result", "stdin_taken")
    STARTED_FIELD_NUMBER: _ClassVar[int]
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    STDIN_TAKEN_FIELD_NUMBER: _ClassVar[int]
    started: Started
    stdout: bytes
    stderr: bytes
    result: Result
    stdin_taken: bool
    def __init__(self, started: _Optional[_Union[Started, _Mapping]] = ..., stdout: _Optional[bytes] = ..., stderr: _Optional[bytes] = ..., result: _Optional[_Union[Result, _Mapping]] = ..., stdin_taken: bool = ...) -> None: ...

class ExplainRequest(_message.Message):
    __slots__ = ("call",)
    CALL_FIELD_NUMBER: _ClassVar[int]
    call: SignedCall
    def __init__(self, call: _Optional[_Union[SignedCall, _Mapping]] = ...) -> None: ...

class ExplainResponse(_message.Message):
    __slots__ = ("verdict", "rule", "consequence", "reason", "detail")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    CONSEQUENCE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    rule: str
    consequence: str
    reason: str
    detail: str
    def __init__(self, verdict: _Optional[_Union[Verdict, str]] = ..., rule: _Optional[str] = ..., consequence: _Optional[str] = ..., reason: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class ListRulesRequest(_message.Message):
    __slots__ = ("call",)
    CALL_FIELD_NUMBER: _ClassVar[int]
    call: SignedCall
    def __init__(self, call: _Optional[_Union[SignedCall, _Mapping]] = ...) -> None: ...

class Rule(_message.Message):
    __slots__ = ("name", "description", "usage", "options", "args", "examples", "capability", "consequence", "workspace", "takes_stdin")
    class ArgsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    CAPABILITY_FIELD_NUMBER: _ClassVar[int]
    CONSEQUENCE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    TAKES_STDIN_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    usage: str
    options: _containers.RepeatedScalarFieldContainer[str]
    args: _containers.ScalarMap[str, str]
    examples: _containers.RepeatedScalarFieldContainer[str]
    capability: str
    consequence: str
    workspace: str
    takes_stdin: bool
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., usage: _Optional[str] = ..., options: _Optional[_Iterable[str]] = ..., args: _Optional[_Mapping[str, str]] = ..., examples: _Optional[_Iterable[str]] = ..., capability: _Optional[str] = ..., consequence: _Optional[str] = ..., workspace: _Optional[str] = ..., takes_stdin: bool = ...) -> None: ...

class ListRulesResponse(_message.Message):
    __slots__ = ("refusal", "rules", "next_page_token")
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    refusal: Refusal
    rules: _containers.RepeatedCompositeFieldContainer[Rule]
    next_page_token: str
    def __init__(self, refusal: _Optional[_Union[Refusal, _Mapping]] = ..., rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class WaitHoldRequest(_message.Message):
    __slots__ = ("call",)
    CALL_FIELD_NUMBER: _ClassVar[int]
    call: SignedCall
    def __init__(self, call: _Optional[_Union[SignedCall, _Mapping]] = ...) -> None: ...

class WaitHoldResponse(_message.Message):
    __slots__ = ("refusal", "state", "detail")
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    refusal: Refusal
    state: _hold_pb2.HoldState
    detail: str
    def __init__(self, refusal: _Optional[_Union[Refusal, _Mapping]] = ..., state: _Optional[_Union[_hold_pb2.HoldState, str]] = ..., detail: _Optional[str] = ...) -> None: ...

class GetResultRequest(_message.Message):
    __slots__ = ("call",)
    CALL_FIELD_NUMBER: _ClassVar[int]
    call: SignedCall
    def __init__(self, call: _Optional[_Union[SignedCall, _Mapping]] = ...) -> None: ...

class GetResultResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Violation(_message.Message):
    __slots__ = ("kind", "target", "count", "hint")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    target: str
    count: int
    hint: str
    def __init__(self, kind: _Optional[str] = ..., target: _Optional[str] = ..., count: _Optional[int] = ..., hint: _Optional[str] = ...) -> None: ...

class ReportViolationsRequest(_message.Message):
    __slots__ = ("reporter_token", "violations")
    REPORTER_TOKEN_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    reporter_token: str
    violations: _containers.RepeatedCompositeFieldContainer[Violation]
    def __init__(self, reporter_token: _Optional[str] = ..., violations: _Optional[_Iterable[_Union[Violation, _Mapping]]] = ...) -> None: ...

class ReportViolationsResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
