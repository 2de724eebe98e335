# Python's tests, and a script with an `env` shebang. Copy this beside guard.yaml, correct it, and add there:
#
#   include: [./python.yaml]
#
# Both run the agent's own code. It gets what the sandbox gives, so give it no network and no secret.
# For a Python outside /usr, put its bin on guard.yaml's `path`, and name its prefix in sandbox.read.
workspace: /srv/work

defaults:
  capability: python
  consequence: reversible
  timeout: 5m

rules:
  - name: python-unittest
    command: python3 -m unittest {tests}...
    options: [-v|--verbose, -f|--failfast, "-k {pattern}"]
    args:
      tests: {pattern: '\w[\w.]*', description: "a module, class or method"}
      pattern: {text: true}
    examples:
      allow: [python3 -m unittest -v test_parser]
      refuse: [python3 -m pip install requests]
  - name: report
    description: Run the operator's script, which begins with "#!/usr/bin/env python3".
    command: /opt/tools/report {files}...
    args:
      files: {path: true}
    sandbox: {exec: false}   # its interpreters still start
