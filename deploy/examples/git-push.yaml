# Pushing to one repository with a token that the agent never sees. Copy this beside guard.yaml, correct it, and add there:
#
#   include: [./git-push.yaml]
#   secrets:
#     git-token: {file: secrets/git-token, redact: ['Basic (\S+)']}
#
# The secret is a whole header:
#
#   echo "Authorization: Basic $(printf %s USER:TOKEN | base64 -w0)" >secrets/git-token
#
# A guard that runs as root also needs `run_as` here, a user who may read the repository and write the two paths below.
#
# Protect the branch on the server too: git checks on the client that a push loses nothing, and an agent that forges
# objects in .git can deceive that check.
workspace: /srv/work

# The agent writes .git, so all that could start a program or redirect the token is fixed here, where it wins.
env:
  GIT_ALLOW_PROTOCOL: https
  GIT_ASKPASS: ""
  GIT_TERMINAL_PROMPT: "0"
  GIT_CONFIG_PARAMETERS: >-
    'core.hooksPath=/dev/null' 'core.fsmonitor=false' 'credential.helper=' 'push.gpgSign=false'
    'push.recurseSubmodules=no' 'push.followTags=false' 'remote.origin.mirror=false' 'core.commitGraph=false'
    'push.pushOption=' 'safe.directory=*' 'http.https://git.example.com/team/app.git.followRedirects=false'
  # These could make a rewrite look like a fast-forward.
  GIT_NO_REPLACE_OBJECTS: "1"
  GIT_GRAFT_FILE: /dev/null/none
  # The header goes to this URL alone. The empty one drops those that .git/config adds.
  GIT_CONFIG_COUNT: "2"
  GIT_CONFIG_KEY_0: http.https://git.example.com/team/app.git.extraHeader
  GIT_CONFIG_VALUE_0: ""
  GIT_CONFIG_KEY_1: http.https://git.example.com/team/app.git.extraHeader

defaults:
  capability: git.push
  timeout: 10m
  options: [-q|--quiet, -v|--verbose, -n|--dry-run, --porcelain, --atomic]
  args:
    remote: {one_of: [origin]}
  lease: [{secret: git-token, env: GIT_CONFIG_VALUE_1}]
  sandbox:
    network: ["git.example.com:443"]
    exec: [/usr/lib/git-core/git, /usr/lib/git-core/git-remote-https]   # in `git --exec-path`; there is no shell
    write: [/srv/work/.git/refs/remotes, /srv/work/.git/logs]           # to note what was pushed

rules:
  - name: push
    description: Publish commits. Write the branch as SOURCE:DESTINATION, such as HEAD:main.
    command: git push {remote} {refspec}
    args:
      refspec: {pattern: '\w[\w./-]*:\w[\w./-]*', description: "SOURCE:DESTINATION, such as HEAD:main"}
    consequence: recoverable
    examples:
      hold: ["git push origin HEAD:main"]
      refuse: ["git push --receive-pack=./x origin HEAD:main", "git push https://example.org/app.git HEAD:main"]

  # No grant covers the rest.
  - name: push-as-configured
    description: Push with no destination. The repository's configuration then chooses it, and can force the push.
    command: git push {remote}? {branch}?
    args:
      branch: {pattern: '\w[\w./-]*', description: a branch}
    consequence: irreversible
    examples:
      hold: [git push, git push origin main]
  - name: push-forced
    description: Overwrite or delete a branch.
    command: git push {remote} {forced}
    args:
      forced: {pattern: '(\+\w[\w./-]*:?|:)[\w./-]*', description: "+SOURCE:DESTINATION or :DESTINATION"}
    consequence: irreversible
    examples:
      hold: ["git push origin +HEAD:main", "git push origin :old"]
  - name: push-forced-option
    description: Overwrite or delete a branch.
    command: git push {remote} {refspec}
    options: [-f|--force, --force-with-lease, -d|--delete]
    required: [--force|--force-with-lease|--delete]
    args:
      refspec: {pattern: '\w[\w./:-]*', description: "a branch, or SOURCE:DESTINATION"}
    consequence: irreversible
    examples:
      hold: ["git push -f origin HEAD:main", git push origin --delete old]
