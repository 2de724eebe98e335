rules:
  - name: script
    capability: run
    command: sh -c {script}
    args: {script: {text: true}}
    consequence: reversible
    stdin: true
  - {name: greet, capability: run, command: echo hello, consequence: reversible}
  - {name: nap, capability: run, command: sleep 60, consequence: reversible, timeout: 100ms}
  - {name: reserved, capability: other, command: echo reserved, consequence: reversible}
