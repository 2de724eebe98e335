# Everyday git and file commands in one repository. Copy this beside guard.yaml, correct it, and add there:
#
#   include: [./git.yaml]
#
# Capabilities: git.read, git.write, files.read, files.write.
workspace: /srv/work

# A command's HOME is empty, so ~/.gitconfig does not name the author.
env:
  GIT_AUTHOR_NAME: Build Agent
  GIT_AUTHOR_EMAIL: agent@example.com
  GIT_COMMITTER_NAME: Build Agent
  GIT_COMMITTER_EMAIL: agent@example.com

include: [git, files]
disable: [git-push*]   # git-push.yaml has rules that can log in
