# Each scenario has a fresh guard with the rules of guard.yaml, and a fresh client.
#
# A step is either `do`, the names of actions (actions_test.go), or a call (`call` in driver_test.go) with the
# outcome that it must have. `want` is a subset of the outcome, whose `error` is empty unless `want` names one.
# `sh: X` is short for `argv: [sh, -c, X]`. $hold is the last hold's id. `on` has actions for when the call reports
# its start, its first output or its hold. `files` are the workspace's afterwards, with "" for one that is missing.
# With `relay`, the client reaches the guard through a relay that can lose or alter a reply.

output and exit code:
  steps:
    - sh: echo out; echo err >&2; exit 3
      want: {exit_code: 3, stdout: "out\n", stderr: "err\n", rule: script, replayed: false, truncated: false}
    - {sh: "kill -9 $$", want: {exit_code: -9}}
    - {sh: "mkdir sub && touch sub/inner"}
    - {sh: ls, dir: sub, want: {stdout: "inner\n"}}

text passes unchanged, and its record verifies:
  steps:
    - sh: "printf %s 'é😀 \"$x\" `y` <&> \\ / 1.0 -0 a:b \x7f\x01\t\u2028\uffff'"
      want: {stdout: "é😀 \"$x\" `y` <&> \\ / 1.0 -0 a:b \x7f\x01\t\u2028\uffff"}

refusals:
  steps:
    - {argv: [echo, goodbye], want: {error: refused, reason: command_not_in_allowlist}}
    - {argv: [echo, reserved], want: {error: refused, reason: capability_not_authorized}}
    - {argv: [echo, hello], dir: .., want: {error: refused, reason: cwd_not_allowed}}
    - {argv: [echo, hello], input: x, want: {error: refused, reason: stdin_not_allowed}}
    - {argv: [sleep, "60"], want: {error: refused, reason: subprocess_blocked, outcome: timed_out, exit_code: -1}}

explain and rules:
  steps:
    - {op: explain, sh: echo >ran, want: {verdict: run, rule: script}, files: {ran: ""}}
    - {op: explain, sh: echo, consequence: recoverable, want: {verdict: hold}}
    - {op: explain, argv: [echo, goodbye], want: {verdict: refuse, reason: command_not_in_allowlist}}
    - {op: rules, want: {rules: 3}}
    - do: [add 450 rules]
    - {op: rules, want: {rules: 453}}
    - do: [expire token]
    - {op: rules, want: {error: refused, reason: token_expired}}

input:
  steps:
    - {sh: cat, want: {stdout: ""}}
    - {sh: cat, input: héllo, want: {stdout: héllo}}
    - {sh: cat, stdin: "0123456789", repeat: 2000000, stream: true, want: {stdout_bytes: 20000000, truncated: false}}
    - {sh: head -c 3, stdin: "0123456789", repeat: 2000000, want: {stdout: "012"}}
    - {argv: [echo, hello], stdin: unread, want: {stdout: "hello\n"}}

input that fails is not taken for its end:
  steps:
    - {sh: cat; echo >ran, stdin: part, stdin_fails: true, request_id: one, want: {error: input}}
    - {op: result, request_id: one, want: {error: refused, outcome: cancelled}, files: {ran: ""}}

a signal overtakes unread input:
  steps:
    - {sh: exec sleep 60, stdin: "0123456789", repeat: 2000000, terminate_after: 0.3, want: {exit_code: -15}}

a reader that goes away breaks the pipe:
  steps:
    - {sh: exec yes, stream: true, stdout_breaks: true, want: {exit_code: -13, truncated: true}}

the caller's time-out ends the command:
  steps:
    - {argv: [echo, hello]}
    - {sh: exec sleep 60, timeout: 1, request_id: one, want: {error: timeout}}
    - {op: result, request_id: one, want: {error: refused, outcome: cancelled}}

a request id runs once:
  steps:
    - {op: result, request_id: one, want: {error: refused, reason: request_not_found}}
    - {sh: echo x | tee -a ran, request_id: one, want: {replayed: false}}
    - do: [kill, start]
    - {sh: echo x | tee -a ran, request_id: one, stream: true, want: {replayed: true, stdout: "x\n"}, files: {ran: "x\n"}}
    - {op: result, request_id: one, want: {stdout: "x\n", truncated: false}}
    - {sh: echo other, request_id: one, want: {error: refused, reason: request_replayed}}
    - {sh: head -c 2000000 /dev/zero, request_id: two, stream: true, want: {stdout_bytes: 2000000, truncated: false}}
    - {sh: head -c 2000000 /dev/zero, request_id: two, stream: true, want: {replayed: true, truncated: true}}

a hold is approved once:
  steps:
    - &held {sh: echo x >>ran, consequence: recoverable, want: {error: held}}
    - {op: wait_hold, hold_id: $hold, timeout: 0.1, want: {error: timeout}}
    - {sh: echo x >>ran, consequence: recoverable, wait: 0.1, want: {error: held}, files: {ran: ""}}
    - do: [approve]
    - {op: wait_hold, hold_id: $hold}
    - {sh: echo x >>ran, consequence: recoverable, want: {exit_code: 0}, files: {ran: "x\n"}}
    - *held

a hold is denied:
  steps:
    - sh: echo x >>ran
      consequence: recoverable
      wait: 60
      on: {hold: [deny]}
      want: {error: refused, reason: approval_denied}
      files: {ran: ""}

a wait outlives the guard, the client's patience and the token:
  patience: 0.1
  steps:
    - sh: echo x >>ran; echo done
      consequence: recoverable
      wait: 60
      on: {hold: [pause, revoke token, kill, pause, renew token, start, approve]}
      want: {stdout: "done\n"}
      files: {ran: "x\n"}

streamed input is read whole for an approval:
  steps:
    - {sh: wc -c, stdin: "0123456789", repeat: 20000, consequence: recoverable, wait: 60, on: {hold: [approve]}, want: {stdout: "200000\n"}}
    - {sh: wc -c, stdin: "0123456789", repeat: 500000, consequence: recoverable, want: {error: refused, reason: request_too_large}}

a token is renewed in its file:
  steps: &renewal
    - {argv: [echo, hello]}
    - do: [expire token]
    - {argv: [echo, hello], want: {error: refused, reason: token_expired}}
    - do: [renew token]
    - {argv: [echo, hello]}

a token is renewed by a callback:
  callback: true
  steps: *renewal

no guard:
  patience: 600 # which must not be waited out
  steps:
    - do: [kill]
    - {argv: [echo, hello], want: {error: unreachable}}
    - {op: rules, want: {error: unreachable}}
    - do: [start]
    - {argv: [echo, hello]}

a reply is lost:
  relay: true
  steps:
    - do: [lose reply]
    - {sh: echo x | tee -a ran, want: {replayed: true, stdout: "x\n"}, files: {ran: "x\n"}}
    - do: [lose reply]
    - {sh: echo x | tee -a ran, stream: true, want: {replayed: true, stdout: "x\n", truncated: false}, files: {ran: "x\nx\n"}}

the guard dies under a command, and comes back:
  steps:
    - sh: echo x >>ran; echo x; sleep 60
      stream: true
      on: {output: [kill, start]}
      want: {error: refused, outcome: outcome_unknown, stdout: "x\n"}
      files: {ran: "x\n"}

the guard dies under a command, and stays away:
  patience: 0.2
  steps:
    - {sh: sleep 60, stream: true, request_id: one, on: {start: [kill]}, want: {error: lost, request_id: one}}
    - do: [start]
    - {op: result, request_id: one, want: {error: refused, outcome: outcome_unknown}}

the identity becomes unreadable before a retry:
  steps:
    - {sh: sleep 60, stream: true, request_id: one, on: {start: [spoil token, kill, start]}, want: {error: lost, request_id: one}}
    - do: [renew token]
    - {op: result, request_id: one, want: {error: refused, outcome: outcome_unknown}}

the guard stops, and lets the first command finish:
  patience: 1
  steps:
    - {sh: sleep 0.5; echo done, stream: true, on: {start: [stop]}, want: {stdout: "done\n"}}

a reply is altered:
  relay: true
  steps:
    - &genuine {argv: [echo, hello], want: {stdout: "hello\n", exit_code: 0}}
    - do: [alter output]
    - &altered {argv: [echo, hello], want: {error: unverified}}
    - do: [alter output]
    - {argv: [echo, hello], stream: true, want: {error: unverified}}
    - do: [alter record]
    - *altered
    - do: [alter receipt]
    - *altered
    - do: [drop receipt]
    - *altered
    - do: [alter status]
    - *altered
    - do: [send earlier reply]
    - *altered
    - {argv: [echo, hello], request_id: short}
    - do: [shorten stored output]
    - {argv: [echo, hello], request_id: short, want: {error: unverified}}
    - do: [alter unsigned exit code]
    - *genuine
    - {argv: [echo, hello], request_id: one}
    - do: [send earlier reply]
    - {sh: echo hello, request_id: one, want: {error: unverified}}

the guard's key changes:
  steps:
    - *genuine
    - do: [kill, change key, start]
    - *genuine

the guard's key is pinned:
  pinned: true
  steps:
    - *genuine
    - do: [kill, change key, start]
    - *altered

evidence is verified offline: # the last run's, after each `replace: [old, new]`
  steps:
    - {sh: exit 1}
    - {argv: [echo, hello]}
    - do: [kill]
    - {op: verify_receipt}
    - {op: verify_record}
    - {op: verify_record, replace: [',"', ",\r\n  \""]}
    - {op: verify_receipt, key: other, want: {error: unverified, reason: invalid_signature}}
    - {op: verify_receipt, replace: ['exit_code":0', 'exit_code":1'], want: {error: unverified, reason: invalid_signature}}
    - {op: verify_receipt, replace: ['{"receipt_id"', '{"extra":1,"receipt_id"'], want: {error: unverified, reason: malformed_receipt}}
    - {op: verify_record, replace: [hello, hullo], want: {error: unverified, reason: invalid_signature}}
    - {op: verify_record, replace: ['"rule":', '"rul\u0065":"other","rule":'], want: {error: unverified, reason: duplicate_key}}
    - {op: verify_record, replace: ['"exit_code":0', '"exit_code":0.0'], want: {error: unverified, reason: invalid_field}}
    - {op: verify_record, replace: ['"record_version":1', '"record_version":2'], want: {error: unverified, reason: unsupported_version}}
    - {op: verify_record, replace: ['"sig":', '"note":"","sig":'], want: {error: unverified}}
    - {op: verify_record, replace: ['"}}', '"}}x'], want: {error: unverified, reason: invalid_json}}
    - {op: verify_record, earlier_receipt: true, want: {error: unverified, reason: receipt_mismatch}}
