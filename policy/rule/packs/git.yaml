rules:
  - {name: git-status, command: git status, capability: git.read, consequence: reversible}
