defaults:
  capability: files.read
  consequence: reversible
  args:
    files: {path: true}
rules:
  - {name: cat, command: "cat {files}...", stdin: true}
  - {name: ls, command: "ls {files}...", options: [-l, -a]}
