# Paths are relative to this file. After a change: `genesisguard check --config FILE`, then `genesisguard reload`.
guard: ${guard}
signing_key: keys/guard.key
state_dir: ${state}
socket: ${socket}

# Whose signatures count on decisions, and on tokens.
operators:
  operator: [keys/operator.pub]
token_issuers:
  operator: [keys/operator.pub]

# `uid: N` ties an agent to a uid. `confined: true` serves it only under `genesisguard confine`.
agents:
  ${agent}: {keys: [keys/${agent}.pub]${agent_uid}}

# `genesisguard keygen --admin FILE` makes another bearer. `can` limits an admin's rights.
admins:
  admin: {bearer_sha256: "${bearer}"${admin_uid}}

# No command may reach these, nor this file, the state or a secret.
protect: [keys, agents, admin.token]

workspace: ${workspace}
env:
  GIT_AUTHOR_NAME: ${name}
  GIT_AUTHOR_EMAIL: ${email}
  GIT_COMMITTER_NAME: ${name}
  GIT_COMMITTER_EMAIL: ${email}

# Built in: git, files, kubectl, systemd. A new capability needs a new token: see `genesisguard issue --help`.
include: [${include}]

# rules:
#   - name: make
#     capability: build
#     command: make {target}
#     args:
#       target: {one_of: [build, test]}
#     consequence: reversible
#     timeout: 10m
