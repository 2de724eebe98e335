# Everyday git. docs/packs.md describes it.

# The agent can write the repository's configuration, so what could name a program is fixed here, where it cannot be
# overruled. Filters and diff and merge drivers have no such switch: sandbox.exec stops those.
env:
  GIT_PAGER: cat
  GIT_EDITOR: ":"
  GIT_SEQUENCE_EDITOR: ":"
  GIT_TERMINAL_PROMPT: "0"
  GIT_ASKPASS: ""
  GIT_PROXY_COMMAND: ""
  GIT_SSH_COMMAND: ssh
  GIT_ALLOW_PROTOCOL: file:git:http:https:ssh
  # This is how git passes on -c. It leaves GIT_CONFIG_COUNT to the operator.
  # Automatic maintenance is off because it would be killed with its command, holding a lock.
  GIT_CONFIG_PARAMETERS: >-
    'core.hooksPath=/dev/null' 'core.fsmonitor=false' 'credential.helper=' 'commit.gpgSign=false' 'tag.gpgSign=false'
    'tag.forceSignAnnotated=false' 'push.gpgSign=false' 'log.showSignature=false' 'gc.auto=0' 'maintenance.auto=false'
    'safe.directory=*'

defaults:
  capability: git.read
  consequence: reversible
  sandbox: {exec: [git, ../lib/git-core/git, ../libexec/git-core/git, ../libexec/git/git]}
  global_options: ["-C {dir}", "-c {setting}", -P|--no-pager, --no-optional-locks, --literal-pathspecs, --no-replace-objects]
  args:
    dir: {path: true, chdir: true}
    setting:
      pattern: '(?i)(color\.\w+|advice\.\w+|core\.(quotepath|abbrev)|user\.(name|email)|log\.(date|decorate)|diff\.(noprefix|renames|renamelimit|mnemonicprefix|algorithm)|init\.defaultbranch|merge\.conflictstyle)=.*|(core\.pager|pager\.\w+)=(cat|false|)|core\.editor=true|(commit|tag)\.gpgsign=false'
      description: a setting that names no program, such as color.ui=false, core.quotepath=off or user.name=NAME
    # Revisions are judged as paths too: git cannot tell them apart either, and git diff reads any file it is given.
    # Some subcommands drop -- before they pass their arguments on, so no operand begins with a dash.
    path: &path {path: true, pattern: '(?s)[^-].*', description: "a revision, or a path or glob in the workspace"}
    paths: *path
    file: {path: true}
    input: &input {path: true, also: ["-"], replaces_stdin: true}
    inputs: *input
    rev: &rev {pattern: &ref '[^-+:\s*?\[\\][^:\s*?\[\\]*', also: ["-"], description: "a branch, tag or commit"}
    revs: *rev
    name: &name {pattern: *ref, description: the name of a branch or tag}
    names: *name
    # git takes a name that is no remote for a directory.
    remote: {path: true, pattern: '\w[\w.-]*', description: the name of a remote}
    url: {pattern: '(https?|ssh|git)://\w\S*|\w[\w.-]*@\w[\w.-]*:[^-\s]\S*', description: "an http, https, ssh or git URL"}
    stash: {pattern: 'stash(@\{\d+\})?|\d+', description: "a stash, such as stash@{0}"}
    n: {pattern: '-?\d+', description: a number}
    message: {text: true, replaces_stdin: true}
    pattern: {text: true}
    patterns: {pattern: '[^-].*', description: a name or glob}
    # git log reads on after an option that it does not know, and would then take a separate value for an option.
    value: {text: true, attach_dash: true}
    rebase: {one_of: ["true", "false", merges]}
    strategy: {one_of: [ort, recursive, resolve, ours, subtree]}

option_sets:
  diff: [
    -p|-u|--patch, -s|--no-patch, "-U|--unified={n}?", --raw, --patch-with-stat, --patch-with-raw, "--stat={value}?",
    "--stat-width {n}", "--stat-name-width {n}", "--stat-count {n}", --numstat, --shortstat, "--dirstat={value}?", --summary,
    --compact-summary, --name-only, --name-status, --check, -z, "--color={value}?", --no-color, "--color-words={value}?",
    "--color-moved={value}?", "--color-moved-ws {value}", --no-color-moved, "--word-diff={value}?", "--word-diff-regex {value}",
    -w|--ignore-all-space, -b|--ignore-space-change, --ignore-space-at-eol, --ignore-cr-at-eol, --ignore-blank-lines,
    "-I|--ignore-matching-lines {value}", -W|--function-context, "--inter-hunk-context {n}", "-M|--find-renames={value}?",
    "-C|--find-copies={value}?", "-B|--break-rewrites={value}?", --find-copies-harder, --no-renames, "--diff-filter {value}",
    "-S {value}", "-G {value}", --pickaxe-all, --pickaxe-regex, --minimal, --patience, --histogram, "--diff-algorithm {value}",
    -R, -a|--text, --binary, --full-index, "--abbrev={n}?", "--relative={value}?", --no-prefix, "--src-prefix {value}",
    "--dst-prefix {value}", --no-ext-diff, --no-textconv, --exit-code, --quiet, "--submodule={value}?",
    "--ignore-submodules={value}?", "--ws-error-highlight {value}", -D|--irreversible-delete, "-l{n}", --indent-heuristic,
    --no-indent-heuristic, --default-prefix, "--line-prefix={value}", --no-relative]
  walk: [
    "-{n}", "-n|--max-count {n}", "--skip {n}", "--since|--after {value}", "--until|--before {value}", "--author {value}",
    "--committer {value}", "--grep {value}", --all-match, --invert-grep, -i|--regexp-ignore-case, -E|--extended-regexp,
    -F|--fixed-strings, -P|--perl-regexp, --merges, --no-merges, "--min-parents={n}", "--max-parents={n}", --first-parent, --not,
    --all, "--branches={value}?", "--tags={value}?", "--remotes={value}?", "--exclude {value}", --reflog, -g|--walk-reflogs,
    --left-right, --left-only, --right-only, --cherry, --cherry-pick, --cherry-mark, --boundary, --merge, --ancestry-path,
    --full-history, --simplify-merges, --simplify-by-decoration, --reverse, --topo-order, --date-order, --author-date-order,
    "--no-walk={value}?"]
  format: [
    --oneline, "--pretty={value}?", "--format={value}", "--date {value}", --relative-date, --abbrev-commit, --no-abbrev-commit,
    --no-abbrev, --graph, --parents, --children]
  log: [
    "--decorate={value}?", --no-decorate, "--decorate-refs {value}", "--decorate-refs-exclude {value}", --source, --follow,
    --full-diff, "-L {value}", -m, -c, --cc, -q, "--diff-merges {value}", --remerge-diff, --root, "--notes={value}?", --no-notes,
    --no-show-signature, --use-mailmap|--mailmap, "--encoding {value}"]
  refs: ["--sort {pattern}", "--format {pattern}", "--color={value}?", --no-color, -i|--ignore-case]
  filter: ["--contains={rev}?", "--no-contains={rev}?", "--merged={rev}?", "--no-merged={rev}?", "--points-at {rev}"]
  branches: [-a|--all, -r|--remotes, -v|--verbose, "--abbrev={n}?", --no-abbrev, "--column={value}?", --no-column]
  grep: [
    -n|--line-number, -i|--ignore-case, -w|--word-regexp, -v|--invert-match, -E|--extended-regexp, -G|--basic-regexp,
    -F|--fixed-strings, -P|--perl-regexp, -l|--files-with-matches|--name-only, -L|--files-without-match, -c|--count,
    -o|--only-matching, -h, -H, -I, -a|--text, -r|--recursive, -z|--null, -q|--quiet, -p|--show-function, -W|--function-context,
    "-A|--after-context {n}", "-B|--before-context {n}", "-C|--context {n}", "-{n}", "-m|--max-count {n}", "--max-depth {n}",
    --cached, --untracked, --no-index, --exclude-standard, --no-exclude-standard, --recurse-submodules, --full-name, --column,
    --break, --heading, "--color={value}?", --no-color, --and, --or, --not, --all-match, "--threads {n}"]
  config: [
    --local, --global, --system, --worktree, --show-origin, --show-scope, --name-only, -z|--null, --bool, --int, "--type {value}",
    "--default {value}"]
  checkout: [-q|--quiet, -d|--detach, "-t|--track={value}?", --no-track, --guess, --no-guess, --progress, --no-progress]
  discard: [-q|--quiet, -f|--force, --ours, --theirs, -m|--merge, "--conflict {value}"]
  stash: [
    "-m|--message {message}", -u|--include-untracked, -a|--all, -k|--keep-index, --no-keep-index, -S|--staged, -q|--quiet]
  merge: [
    --ff, --no-ff, --ff-only, --squash, --commit, --no-commit, --no-edit, --stat, -n|--no-stat, "--log={n}?", --autostash,
    --no-autostash, --allow-unrelated-histories, "-s|--strategy {strategy}", "-X|--strategy-option {value}", --signoff,
    --no-verify, --no-gpg-sign]
  pick: [
    -n|--no-commit, --no-edit, -s|--signoff, "-m|--mainline {n}", "--strategy {strategy}", "-X|--strategy-option {value}",
    --no-gpg-sign]
  rebase: [
    "--onto {rev}", --keep-base, --root, --autostash, --no-autostash, --no-autosquash, --fork-point, --no-fork-point,
    "-r|--rebase-merges={value}?", --update-refs, -f|--force-rebase, --no-ff, -m|--merge, "-s|--strategy {strategy}",
    "-X|--strategy-option {value}", "--empty {value}", --signoff, --committer-date-is-author-date, -q|--quiet, -v|--verbose,
    --stat, --no-verify, --no-gpg-sign]
  tag: [-a|--annotate, "-m|--message {message}", "-F|--file {file}", --no-sign]
  clean: [-d, -x, -X, -q|--quiet, -f|--force, "-e|--exclude {pattern}"]
  fetch: [
    --all, -p|--prune, -t|--tags, --no-tags, "--depth {n}", "--deepen {n}", --unshallow, --dry-run, -q|--quiet, -v|--verbose,
    --progress, --no-recurse-submodules]
  pull: ["-r|--rebase={rebase}?", --no-rebase]
  push: [
    -u|--set-upstream, --all, --tags, --follow-tags, --atomic, -n|--dry-run, --porcelain, -q|--quiet, -v|--verbose, --progress,
    --no-verify, "-o|--push-option {value}"]
  force: [-f|--force, "--force-with-lease={value}?", --force-if-includes, --mirror, -d|--delete, --prune]

rules:
  # Reading

  - name: git-version
    description: Print git's version.
    command: git version
    examples: {allow: [git version]}
  - name: git-version-option
    description: Print git's version.
    command: git --version
    examples: {allow: [git --version]}
  - name: git-status
    description: Show what has changed.
    command: git status {paths}...
    options: [
      -s|--short, -b|--branch, "--porcelain={value}?", --long, -v|--verbose, -z|--null, "-u|--untracked-files={value}?",
      "--ignored={value}?", "--ignore-submodules={value}?", --show-stash, --ahead-behind, --no-ahead-behind, --renames,
      --no-renames, "-M|--find-renames={value}?", "--column={value}?", --no-column]
    examples: {allow: [git status -sb, git -C src status --porcelain=v1 -uall], refuse: [git -C .. status]}
  - name: git-diff
    description: Compare commits, the index and the working tree.
    command: git diff {paths}...
    option_sets: [diff]
    options: [--cached|--staged, --merge-base, --no-index, --ours, --theirs, --base, --cc]
    args: {paths: {path: true, pattern: '(?s)[^-].*', also: [/dev/null], description: "a revision, or a path or glob in the workspace"}}
    examples:
      allow: [git diff --stat, git diff -U5 HEAD -- src/app.go, git diff main...HEAD --name-only]
      refuse: [git diff --output=change.patch, git diff --ext-diff, git diff /etc/passwd README.md]
  - name: git-log
    description: Show commits, or the objects that revisions name.
    command: git {log} {paths}...
    args: {log: {one_of: [log, show, whatchanged]}}
    option_sets: [walk, format, log, diff]
    examples:
      allow: [git log --oneline -10, git log -p -S Load -- src, git show HEAD:README.md]
      refuse: [git log --output=log.txt, git log -iS --output=log.txt, git show --show-signature]
  - name: git-diff-tree
    description: Compare trees, the index and files, for scripts.
    command: git {compare} {paths}...
    args: {compare: {one_of: [diff-tree, diff-index, diff-files]}}
    option_sets: [diff]
    options: [-r, -t, -m, --root, --no-commit-id, --cached, "--pretty={value}?"]
    examples: {allow: [git diff-tree --no-commit-id --name-only -r HEAD, git diff-index --quiet HEAD --]}
  - name: git-range-diff
    description: Compare two versions of a series of commits.
    command: git range-diff {rev} {revs}...
    options: [--no-color, -s|--no-patch, --stat, "--creation-factor {n}"]
    examples: {allow: [git range-diff HEAD~1..HEAD HEAD~1..feature]}
  - name: git-rev-list
    description: List or count commits.
    command: git rev-list {paths}...
    option_sets: [walk, format]
    options: [--count, --objects, --timestamp]
    examples: {allow: [git rev-list --left-right --count main...HEAD]}
  - name: git-shortlog
    description: Sum up commits by author.
    command: git shortlog {paths}...
    options: [
      -s|--summary, -n|--numbered, -e|--email, -c, "-{n}", --all, --merges, --no-merges, "--since|--after {value}",
      "--until|--before {value}", "--author {value}", "--format={value}", "--group {value}"]
    stdin: true
    examples: {allow: [git shortlog -sne HEAD]}
  - name: git-reflog
    description: Show where HEAD or a branch has been.
    command: git reflog {show}? {rev}?
    args: {show: {one_of: [show]}}
    option_sets: [walk, format]
    options: ["--decorate={value}?", --no-decorate, --no-color, --stat]
    examples: {allow: [git reflog -5, git reflog show main --date=iso]}
  - name: git-blame
    description: Show who last changed each line.
    command: git {blame} {paths}...
    args: {blame: {one_of: [blame, annotate]}}
    options: [
      "-L {value}", -w, -s, -l, -t, -b, -c, -e|--show-email, -f|--show-name, -n|--show-number, -p|--porcelain, --line-porcelain,
      "-M{value}?", "-C{value}?", --root, --first-parent, --reverse, "--date {value}", "--since {value}", "--abbrev={n}?",
      --no-abbrev, "--ignore-rev {rev}", "--ignore-revs-file {file}"]
    examples: {allow: ["git blame -L 1,1 -w src/app.go"], refuse: [git blame --contents /etc/passwd README.md]}
  - name: git-grep
    description: Search tracked files.
    command: git grep {pattern} {paths}...
    option_sets: [grep]
    examples: {allow: ["git grep -n app -- '*.go'"], refuse: [git grep -O app, git grep --no-index root /etc]}
  - name: git-grep-patterns
    description: Search tracked files for the patterns that -e or -f give.
    command: git grep {paths}...
    option_sets: [grep]
    options: ["-e {pattern}", "-f {file}"]
    required: [-e|-f]
    examples: {allow: [git grep -e app --or -e util src], refuse: [git grep --no-index -e root /etc]}
  - name: git-ls-files
    description: List tracked, changed or untracked files.
    command: git ls-files {paths}...
    options: [
      -c|--cached, -d|--deleted, -m|--modified, -o|--others, -i|--ignored, -s|--stage, -u|--unmerged, -k|--killed, -z, -t, -v,
      --directory, --no-empty-directory, --eol, --exclude-standard, "-x|--exclude {pattern}", "-X|--exclude-from {file}",
      --full-name, --error-unmatch, --recurse-submodules, --deduplicate, "--with-tree {rev}", "--abbrev={n}?", "--format {pattern}"]
    examples: {allow: ["git ls-files '*.go'", git ls-files -o --exclude-standard]}
  - name: git-ls-tree
    description: List the files of a commit.
    command: git ls-tree {path} {paths}...
    options: [-r, -d, -t, -z, -l|--long, --name-only, --name-status, --object-only, --full-name, --full-tree, "--abbrev={n}?", "--format {pattern}"]
    examples: {allow: [git ls-tree -r --name-only HEAD]}
  - name: git-cat-file
    description: Print an object, or its type or size.
    command: git cat-file {paths}...
    options: [-p, -t, -s, -e, "--batch={value}?", "--batch-check={value}?", --batch-all-objects]
    stdin: true
    examples: {allow: [git cat-file -p HEAD], refuse: [git cat-file --textconv HEAD:README.md]}
  - name: git-hash-object
    description: Print the id that a file's content has.
    command: git hash-object {file}...
    options: [--stdin, --no-filters]
    stdin: true
    examples: {allow: [git hash-object README.md]}
  - name: git-rev-parse
    description: Resolve revisions, and locate the repository.
    command: git rev-parse {paths}...
    options: [
      "--short={n}?", "--abbrev-ref={value}?", --verify, -q|--quiet, --symbolic, --symbolic-full-name, --show-toplevel,
      --show-prefix, --show-cdup, --git-dir, --absolute-git-dir, --git-common-dir, "--git-path {path}", "--path-format={value}",
      --is-inside-work-tree, --is-inside-git-dir, --is-bare-repository, --is-shallow-repository, --show-object-format,
      --show-superproject-working-tree, --end-of-options, --all, "--branches={value}?", "--tags={value}?", "--remotes={value}?"]
    examples: {allow: [git rev-parse --abbrev-ref HEAD, git rev-parse --show-toplevel]}
  - name: git-describe
    description: Name a commit by the nearest tag.
    command: git describe {revs}...
    options: [
      --tags, --all, --always, --long, --contains, --exact-match, --first-parent, "--dirty={value}?", "--abbrev={n}?",
      "--match {pattern}", "--exclude {pattern}"]
    examples: {allow: [git describe --tags --always --dirty]}
  - name: git-name-rev
    description: Name a commit by a branch or tag.
    command: git name-rev {revs}...
    options: [--name-only, --tags, --always]
    examples: {allow: [git name-rev --name-only HEAD]}
  - name: git-merge-base
    description: Find where branches part.
    command: git merge-base {revs}...
    options: [-a|--all, --is-ancestor, --fork-point, --octopus, --independent]
    examples: {allow: [git merge-base main HEAD]}
  - name: git-cherry
    description: List commits that another branch lacks.
    command: git cherry {revs}...
    options: [-v|--verbose]
    examples: {allow: [git cherry -v main]}
  - name: git-show-branch
    description: Compare the commits of branches.
    command: git show-branch {revs}...
    options: [-a|--all, -r|--remotes, --current, --list, --no-color]
    examples: {allow: [git show-branch -a]}
  - name: git-show-ref
    description: List references.
    command: git show-ref {patterns}...
    options: [--head, --heads, --branches, --tags, --verify, -q|--quiet, -d|--dereference, "-s|--hash={n}?", "--abbrev={n}?"]
    examples: {allow: [git show-ref --verify refs/heads/main]}
  - name: git-for-each-ref
    description: List references in a format.
    command: git for-each-ref {patterns}...
    option_sets: [refs, filter]
    options: ["--count {n}"]
    examples: {allow: ["git for-each-ref --sort=-committerdate '--format=%(refname:short)' refs/heads"]}
  - name: git-symbolic-ref
    description: Print the branch that HEAD names.
    command: git symbolic-ref {name}
    options: [--short, -q|--quiet]
    examples: {allow: [git symbolic-ref --short HEAD], refuse: [git symbolic-ref HEAD refs/heads/other]}
  - name: git-check-ignore
    description: Show whether files are ignored, and why.
    command: git check-ignore {paths}...
    options: [-v|--verbose, -q|--quiet, -n|--non-matching, --no-index, --stdin, -z]
    stdin: true
    examples: {allow: [git check-ignore -v build.log]}
  - name: git-check-attr
    description: Show the attributes of files.
    command: git check-attr {paths}...
    options: [-a|--all, --cached]
    examples: {allow: [git check-attr -a README.md]}
  - name: git-count-objects
    description: Show the size of the repository.
    command: git count-objects
    options: [-v|--verbose, -H|--human-readable]
    examples: {allow: [git count-objects -vH]}
  - name: git-fsck
    description: Check the repository.
    command: git fsck
    options: [--full, --strict, --unreachable, --dangling, --no-dangling, --no-reflogs, --no-progress, --connectivity-only]
    examples: {allow: [git fsck --no-reflogs]}
  - name: git-branch-show
    description: List branches, or print the current one.
    command: git branch
    option_sets: [branches, refs]
    options: [--show-current]
    examples: {allow: [git branch -avv, git branch --show-current]}
  - name: git-branch-list
    description: List the branches that match a glob or a commit.
    command: git branch {patterns}...
    option_sets: [branches, refs, filter]
    options: [-l|--list]
    required: [--list|--contains|--no-contains|--merged|--no-merged|--points-at]
    examples: {allow: ["git branch --list 'fix/*'", git branch -r --merged main]}
  - name: git-tag-show
    description: List tags.
    command: git tag
    option_sets: [refs]
    examples: {allow: [git tag --sort=-v:refname]}
  - name: git-tag-list
    description: List the tags that match a glob or a commit.
    command: git tag {patterns}...
    option_sets: [refs, filter]
    options: [-l|--list, "-n{n}?"]
    required: [--list|-n|--contains|--no-contains|--merged|--no-merged|--points-at]
    examples: {allow: ["git tag -l 'v1.*'", git tag --points-at HEAD]}
  - name: git-stash-list
    description: List stashes.
    command: git stash list
    option_sets: [format]
    options: ["-{n}", "-n|--max-count {n}", -p|--patch, --stat, --name-only, --name-status, --no-color]
    examples: {allow: [git stash list]}
  - name: git-stash-show
    description: Show what a stash holds.
    command: git stash show {stash}?
    options: [-p|--patch, -u|--include-untracked, --stat, --numstat, --shortstat, --name-only, --name-status, "-U|--unified={n}?", --no-color]
    examples: {allow: ["git stash show -p stash@{0}"]}
  - name: git-remote-list
    description: List remotes.
    command: git remote
    options: [-v|--verbose]
    examples: {allow: [git remote -v]}
  - name: git-remote-url
    description: Print the URL of a remote.
    command: git remote get-url {remote}
    options: [--push, --all]
    examples: {allow: [git remote get-url origin]}
  - name: git-config-get
    description: Print a setting. Options come first, since git config takes a later one for a value to set.
    command: git config {get}? {key}
    parsing: options_first
    option_sets: [config]
    options: [--get, --get-all]
    args: {get: {one_of: [get]}, key: {pattern: '[\w-]+\.\S+', description: "a key, such as user.name"}}
    examples: {allow: [git config user.name, git config --get remote.origin.url], refuse: [git config core.hooksPath --local]}
  - name: git-config-list
    description: List settings.
    command: git config {pattern}?
    parsing: options_first
    option_sets: [config]
    options: [-l|--list, --get-regexp]
    required: [--list|--get-regexp]
    examples: {allow: [git config --list --show-origin, git config --get-regexp ^remote], refuse: [git config --list --file /etc/passwd]}
  - name: git-config-list-all
    description: List settings, as git 2.46 and later spell it.
    command: git config list
    option_sets: [config]
    examples: {allow: [git config list --show-origin]}
  - name: git-notes
    description: List or show notes.
    command: git notes {show} {rev}?
    args: {show: {one_of: [list, show]}}
    examples: {allow: [git notes list]}
  - name: git-var
    description: Print the author, or another of git's variables.
    command: git var {variable}
    args: {variable: {pattern: 'GIT_[A-Z_]+', description: "a variable, such as GIT_AUTHOR_IDENT"}}
    examples: {allow: [git var GIT_AUTHOR_IDENT]}
  - name: git-check-ref-format
    description: Check a name for a branch.
    command: git check-ref-format {name}
    options: [--branch]
    examples: {allow: [git check-ref-format --branch fix/loader]}
  - name: git-worktree-list
    description: List working trees.
    command: git worktree list
    options: [--porcelain, -v|--verbose, -z]
    examples: {allow: [git worktree list]}
  - name: git-submodule-status
    description: Show the commit of each submodule.
    command: git submodule {status}?
    args: {status: {one_of: [status]}}
    options: [--recursive, --cached]
    sandbox: {exec: true} # a shell script
    examples: {allow: [git submodule status], refuse: [git submodule foreach ls]}
  - name: git-clean-preview
    description: List what git clean would delete.
    command: git clean {paths}...
    option_sets: [clean]
    required: [-n|--dry-run]
    examples: {allow: [git clean -nd]}

  # Changes that git can undo

  - name: git-init
    description: Make a repository.
    capability: git.write
    command: git init {file}?
    options: [-q|--quiet, "-b|--initial-branch {name}", --bare]
    examples: {allow: [git init -b main tool], refuse: [git init --template=hooks, git init ../other]}
  - name: git-config-set
    description: Set the author, or another setting that names no program, for this repository.
    capability: git.write
    command: git config {harmless_key} {setting_value}
    parsing: options_first
    options: [--local]
    args:
      harmless_key: {one_of: [user.name, user.email, pull.rebase, pull.ff, core.autocrlf, core.filemode, core.fileMode, merge.conflictstyle]}
      setting_value: {text: true}
    examples: {allow: [git config user.name 'Build Agent'], refuse: [git config core.pager less, git config alias.x '!sh']}
  - name: git-add
    description: Stage changes.
    capability: git.write
    command: git add {paths}...
    options: [
      -A|--all, -u|--update, -N|--intent-to-add, -f|--force, -n|--dry-run, -v|--verbose, --renormalize, --ignore-errors,
      --no-all|--ignore-removal, --sparse, "--chmod {pattern}"]
    examples: {allow: [git add -A, git add src README.md], refuse: [git add -p, git add --edit]}
  - name: git-commit
    description: Record a commit, or amend the last one.
    capability: git.write
    command: git commit {paths}...
    options: [
      "-m|--message {message}", "-F|--file {input}", -a|--all, --amend, --no-edit, "-C|--reuse-message {rev}", "--fixup {value}",
      "--squash {rev}", "--author {message}", "--date {message}", --reset-author, -s|--signoff, "--trailer {message}",
      --allow-empty, --allow-empty-message, "--cleanup {value}", -o|--only, -i|--include, -n|--no-verify, --no-gpg-sign,
      -q|--quiet, -v|--verbose, --dry-run, --short, --porcelain, --no-status, "-u|--untracked-files={value}?"]
    stdin: true
    examples:
      allow: [git commit -am 'Fix the loader', git commit --amend --no-edit]
      refuse: [git commit -F /etc/passwd, git -c core.editor=./edit.sh commit]
  - name: git-update-index
    description: Refresh the index, or change a file's mode in it.
    capability: git.write
    command: git update-index {paths}...
    options: [--refresh, -q, "--chmod {value}"]
    examples: {allow: [git update-index --chmod=+x main.go]}
  - name: git-merge-tree
    description: Try a merge without touching the index or the files.
    capability: git.write
    command: git merge-tree {rev} {rev} {rev}?
    options: [--write-tree, --name-only, --no-messages]
    examples: {allow: [git merge-tree main main feature]}
  - name: git-mv
    description: Move or rename tracked files.
    capability: git.write
    command: git mv {path} {paths}...
    options: [-v|--verbose, -n|--dry-run, -k]
    examples: {allow: [git mv main.go src/main.go]}
  - name: git-untrack
    description: Stop tracking files, and keep them.
    capability: git.write
    command: git rm {paths}...
    options: [-r, -f|--force, -q|--quiet, --ignore-unmatch, --cached, -n|--dry-run]
    required: [--cached|--dry-run]
    examples: {allow: [git rm -r --cached docs]}
  - name: git-unstage
    description: Unstage changes, and keep them in the files.
    capability: git.write
    command: git restore {paths}...
    options: [-q|--quiet, "-s|--source {rev}"]
    required: [-S|--staged]
    examples: {allow: [git restore --staged .]}
  - name: git-reset
    description: Unstage changes or move the branch, and keep the files as they are.
    capability: git.write
    command: git reset {paths}...
    options: [--soft, --mixed, -q|--quiet, -N|--intent-to-add]
    examples: {allow: [git reset --soft HEAD~1, git reset HEAD -- README.md]}
  - name: git-branch-create
    description: Make, rename or copy a branch.
    capability: git.write
    command: git branch {name} {rev}?
    options: ["-t|--track={value}?", --no-track, -m|--move, -c|--copy, -q|--quiet]
    examples: {allow: [git branch fix/loader main, git branch -m trunk]}
  - name: git-branch-upstream
    description: Set or unset the upstream of a branch.
    capability: git.write
    command: git branch {name}?
    options: ["-u|--set-upstream-to {rev}", --unset-upstream]
    required: [-u|--unset-upstream]
    examples: {allow: [git branch -u origin/main]}
  - name: git-switch
    description: Change branch, or make one and change to it.
    capability: git.write
    command: git switch {rev}?
    option_sets: [checkout]
    options: ["-c|--create {name}", "--orphan {name}"]
    examples: {allow: [git switch feature, git switch -c fix/loader origin/main]}
  - name: git-checkout
    description: Change branch. If a file has that name, git would discard its edits, so that is held.
    capability: git.write
    command: git checkout {branch}?
    option_sets: [checkout]
    args:
      # No "..", which no branch has: git would drop link/.. from a path, and reach a file other than the one judged.
      branch:
        path: true
        pattern: '\.|\.?[^-+:.\s*?\[\\](\.?[^:.\s*?\[\\])*\.?'
        also: ["-"]
        if_exists: recoverable
        description: a branch, tag or commit
    examples: {allow: [git checkout feature, git checkout -], hold: [git checkout .]}
  - name: git-checkout-new
    description: Make a branch and change to it.
    capability: git.write
    command: git checkout {rev}?
    option_sets: [checkout]
    options: ["-b {name}", "--orphan {name}"]
    required: [-b|--orphan]
    examples: {allow: [git checkout -b fix/loader origin/main]}
  - name: git-tag-create
    description: Make a tag.
    capability: git.write
    command: git tag {name} {rev}?
    option_sets: [tag]
    examples: {allow: [git tag -a v1.1.0 -m 'Second release']}
  - name: git-stash
    description: Set all changes aside.
    capability: git.write
    command: git stash
    option_sets: [stash]
    examples: {allow: [git stash -u]}
  - name: git-stash-paths
    description: Set the changes to some files aside.
    capability: git.write
    command: git stash -- {paths}...
    option_sets: [stash]
    examples: {allow: [git stash -- README.md]}
  - name: git-stash-push
    description: Set changes aside.
    capability: git.write
    command: git stash push {paths}...
    option_sets: [stash]
    examples: {allow: [git stash push -m 'Half done' README.md]}
  - name: git-stash-save
    description: Set changes aside, with a message.
    capability: git.write
    command: git stash save {message}...
    option_sets: [stash]
    examples: {allow: [git stash save 'Half done']}
  - name: git-stash-apply
    description: Bring stashed changes back.
    capability: git.write
    command: git stash {apply} {stash}?
    args: {apply: {one_of: [pop, apply]}}
    options: [--index, -q|--quiet]
    examples: {allow: [git stash pop, "git stash apply stash@{0}"]}
  - name: git-stash-branch
    description: Bring stashed changes back on a new branch.
    capability: git.write
    command: git stash branch {name} {stash}?
    examples: {allow: [git stash branch resumed]}
  - name: git-merge
    description: Merge branches.
    capability: git.write
    command: git merge {revs}...
    option_sets: [merge]
    options: ["-m|--message {message}", "-F|--file {file}", -q|--quiet, -v|--verbose]
    examples: {allow: [git merge --no-ff feature -m 'Merge feature'], refuse: [git merge -s custom feature]}
  - name: git-rebase
    description: Replay commits on another base.
    capability: git.write
    command: git rebase {rev}? {name}?
    option_sets: [rebase]
    examples: {allow: [git rebase --autostash feature], refuse: [git rebase -i HEAD~1, git rebase --exec make main]}
  - name: git-rebase-autosquash
    description: Fold fixup commits into their targets. No editor opens.
    capability: git.write
    command: git rebase {rev}? {name}?
    option_sets: [rebase]
    options: [-i|--interactive]
    required: [--autosquash]
    examples: {allow: [git rebase -i --autosquash --autostash HEAD~1]}
  - name: git-cherry-pick
    description: Apply commits to this branch.
    capability: git.write
    command: git cherry-pick {rev} {revs}...
    option_sets: [pick]
    options: [-x, --ff, --allow-empty, --keep-redundant-commits]
    examples: {allow: [git cherry-pick -x feature]}
  - name: git-revert
    description: Undo commits with new ones.
    capability: git.write
    command: git revert {rev} {revs}...
    option_sets: [pick]
    examples: {allow: [git revert --no-edit HEAD]}
  - name: git-resume
    description: Carry on with, or back out of, an operation that stopped at a conflict.
    capability: git.write
    command: git {operation}
    args: {operation: &operation {one_of: [merge, rebase, cherry-pick, revert, am]}}
    options: [--continue, --abort, --quit, --no-edit, --show-current-patch]
    required: [--continue|--abort|--quit|--show-current-patch]
    examples: {allow: [git rebase --continue, git merge --abort]}
  - name: git-apply
    description: Apply or check a patch.
    capability: git.write
    command: git apply {inputs}...
    options: [
      --check, --stat, --numstat, --summary, --apply, --index, --cached, -3|--3way, -R|--reverse, --reject, "-p {n}", "-C {n}",
      "--whitespace {value}", --ignore-whitespace, --ignore-space-change, --recount, --unidiff-zero, --allow-empty,
      "--include {pattern}", "--exclude {pattern}", "--directory {file}", -v|--verbose, -q|--quiet]
    stdin: true
    examples: {allow: [git apply --check fix.patch], refuse: [git apply --unsafe-paths fix.patch]}
  - name: git-am
    description: Commit patches from a mailbox.
    capability: git.write
    command: git am {file}...
    options: [-3|--3way, -s|--signoff, -k|--keep, -q|--quiet, "--whitespace {value}"]
    stdin: true
    examples: {allow: [git am -3 fix.patch]}
  - name: git-format-patch
    description: Write commits as patches.
    capability: git.write
    command: git format-patch {paths}...
    options: ["-{n}", --stdout, "-o|--output-directory {path}", --root, -n|--numbered, --cover-letter, -s|--signoff, -q|--quiet]
    examples: {allow: [git format-patch -1 --stdout], refuse: [git format-patch -1 -o /tmp]}
  - name: git-bisect
    description: Search for the commit that broke something.
    capability: git.write
    command: git bisect {step} {revs}...
    args: {step: {one_of: [start, good, bad, old, new, skip, reset, log]}}
    sandbox: {exec: true} # a shell script before git 2.40
    examples: {allow: [git bisect start], refuse: [git bisect run make]}
  - name: git-worktree-add
    description: Make another working tree in the workspace.
    capability: git.write
    command: git worktree add {path} {rev}?
    options: ["-b {name}", -d|--detach, --track, --no-track, -q|--quiet]
    examples: {allow: [git worktree add -b review trees/review], refuse: [git worktree add ../review]}

  # Changes that lose work

  - name: git-checkout-files
    description: Discard the edits to files.
    capability: git.write
    consequence: recoverable
    command: git checkout {rev}? -- {path} {paths}...
    option_sets: [discard]
    examples: {hold: [git checkout -- README.md, git checkout HEAD~1 -- src]}
  - name: git-checkout-from
    description: Replace several files, or files from a commit.
    capability: git.write
    consequence: recoverable
    command: git checkout {path} {path} {paths}...
    option_sets: [discard]
    examples: {hold: [git checkout feature README.md]}
  - name: git-checkout-glob
    description: Discard the edits to the files that a glob matches.
    capability: git.write
    consequence: recoverable
    command: git checkout {glob}
    option_sets: [discard]
    args: {glob: {path: true, pattern: '(?s)([^-].*)?([:\s*?\[\\]|\.\.).*', description: a glob in the workspace}}
    examples: {hold: ["git checkout '*.md'"]}
  - name: git-checkout-force
    description: Change branch or take one side of a conflict, discarding edits; or reset a branch.
    capability: git.write
    consequence: recoverable
    command: git checkout {path}?
    option_sets: [checkout, discard]
    options: ["-B {name}", "-b {name}"]
    required: [--force|--ours|--theirs|--merge|-B]
    examples: {hold: [git checkout -f feature, git checkout --theirs README.md, git checkout -B feature]}
  - name: git-switch-force
    description: Change branch, discarding edits; or reset a branch.
    capability: git.write
    consequence: recoverable
    command: git switch {rev}?
    option_sets: [checkout]
    options: [-f|--force, --discard-changes, -m|--merge, "-C|--force-create {name}", "-c|--create {name}"]
    required: [--force|--discard-changes|--merge|-C]
    examples: {hold: [git switch --discard-changes feature]}
  - name: git-restore
    description: Discard the edits to files.
    capability: git.write
    consequence: recoverable
    command: git restore {path} {paths}...
    options: [-W|--worktree, "-s|--source {rev}", --ours, --theirs, -m|--merge, -q|--quiet]
    examples: {hold: [git restore README.md, git restore --source=HEAD~1 .]}
  - name: git-restore-both
    description: Discard staged and unstaged edits.
    capability: git.write
    consequence: recoverable
    command: git restore {path} {paths}...
    options: ["-s|--source {rev}", -q|--quiet]
    required: [-S|--staged, -W|--worktree]
    examples: {hold: [git restore -SW .]}
  - name: git-reset-hard
    description: Move the branch and make the files match it.
    capability: git.write
    consequence: recoverable
    command: git reset {path}?
    options: [--hard, --merge, --keep, -q|--quiet]
    required: [--hard|--merge|--keep]
    examples: {hold: [git reset --hard HEAD~1]}
  - name: git-clean
    description: Delete untracked files.
    capability: git.write
    consequence: recoverable
    command: git clean {paths}...
    option_sets: [clean]
    examples: {hold: [git clean -fdx]}
  - name: git-rm
    description: Delete tracked files.
    capability: git.write
    consequence: recoverable
    command: git rm {path} {paths}...
    options: [-r, -f|--force, -q|--quiet, --ignore-unmatch]
    examples: {hold: [git rm -r docs]}
  - name: git-mv-force
    description: Move a tracked file over another.
    capability: git.write
    consequence: recoverable
    command: git mv {path} {paths}...
    options: [-v|--verbose, -k]
    required: [-f|--force]
    examples: {hold: [git mv -f main.go src/app.go]}
  - name: git-branch-force
    description: Delete, reset or overwrite branches.
    capability: git.write
    consequence: recoverable
    command: git branch {name} {names}...
    options: [-d|--delete, -D, -f|--force, -M, -C, -m|--move, -r|--remotes, -q|--quiet]
    required: [--delete|-D|--force|-M|-C]
    examples: {hold: [git branch -D feature, git branch -f feature HEAD]}
  - name: git-tag-force
    description: Delete or move tags.
    capability: git.write
    consequence: recoverable
    command: git tag {name} {names}...
    option_sets: [tag]
    options: [-d|--delete, -f|--force]
    required: [--delete|--force]
    examples: {hold: [git tag -d v1.0.0]}
  - name: git-stash-drop
    description: Delete stashes.
    capability: git.write
    consequence: recoverable
    command: git stash {drop} {stash}?
    args: {drop: {one_of: [drop, clear]}}
    options: [-q|--quiet]
    examples: {hold: [git stash drop, git stash clear]}
  - name: git-skip
    description: Drop the commit at which an operation stopped.
    capability: git.write
    consequence: recoverable
    command: git {operation}
    args: {operation: *operation}
    required: [--skip]
    examples: {hold: [git rebase --skip]}
  - name: git-worktree-remove
    description: Delete a working tree, or forget those that are gone.
    capability: git.write
    consequence: recoverable
    command: git worktree {remove} {path}?
    args: {remove: {one_of: [remove, prune]}}
    options: [-f|--force, -v|--verbose]
    examples: {hold: [git worktree prune]}
  - name: git-update-ref
    description: Move or delete a reference.
    capability: git.write
    consequence: recoverable
    command: git update-ref {name} {revs}...
    options: [-d]
    examples: {hold: [git update-ref -d refs/heads/feature]}
  - name: git-remote-set
    description: Add a remote, or change where one leads.
    capability: git.write
    consequence: recoverable
    command: git remote {set} {remote} {url}
    args: {set: {one_of: [add, set-url]}}
    examples: {hold: [git remote add upstream https://example.com/app.git], refuse: ["git remote add x 'ext::sh -c id'"]}
  - name: git-remote-remove
    description: Remove or rename a remote.
    capability: git.write
    consequence: recoverable
    command: git remote {remove} {remote} {remote}?
    args: {remove: {one_of: [remove, rm, rename]}}
    examples: {hold: [git remote remove origin]}
  - name: git-gc
    description: Pack the repository, and delete what nothing refers to.
    capability: git.write
    consequence: irreversible
    command: git {collect}
    args: {collect: {one_of: [gc, prune]}}
    options: ["--prune={value}?", --aggressive, --auto, --quiet]
    examples: {hold: [git gc --prune=now]}
  - name: git-reflog-expire
    description: Delete the record by which lost commits are found.
    capability: git.write
    consequence: irreversible
    command: git reflog {expire} {revs}...
    args: {expire: {one_of: [expire, delete, drop]}}
    options: [--all, "--expire={value}", "--expire-unreachable={value}"]
    examples: {hold: [git reflog expire --expire=now --all]}

  # Other repositories. git reaches them through helpers and a shell, and only where the operator gives it a network.
  # The forms with no operand are rules of their own: after an optional {remote}, a URL could pass for a refspec.

  - name: git-fetch
    description: Download commits from a remote.
    capability: git.fetch
    command: git fetch {remote} {refspecs}...
    option_sets: [fetch]
    args: &refspecs
      refspecs: {pattern: '[^-+:\s*][^:\s*]*(:[^-+:\s*][^:\s*]*)?', description: "a branch or tag, or SOURCE:DESTINATION"}
    sandbox: {exec: true}
    examples: {allow: [git fetch origin main], refuse: [git fetch --upload-pack=./x origin, "git fetch origin +main:main"]}
  - name: git-fetch-default
    description: Download commits from the default remote, or from all.
    capability: git.fetch
    command: git fetch
    option_sets: [fetch]
    sandbox: {exec: true}
    examples: {allow: [git fetch --all --prune]}
  - name: git-fetch-pull-default
    description: Download the upstream's commits, and merge or rebase onto them.
    capability: git.fetch
    command: git pull
    option_sets: [fetch, merge, pull]
    sandbox: {exec: true}
    examples: {allow: [git pull --rebase --autostash]}
  - name: git-fetch-pull
    description: Download commits, and merge or rebase onto them.
    capability: git.fetch
    command: git pull {remote} {names}...
    option_sets: [fetch, merge, pull]
    sandbox: {exec: true}
    examples: {allow: [git pull --ff-only origin main]}
  - name: git-fetch-list
    description: List the references of a remote.
    capability: git.fetch
    command: git ls-remote {remote} {patterns}...
    options: &ls-remote [--heads, --branches, -t|--tags, --refs, --symref, --get-url, --exit-code, -q|--quiet]
    sandbox: {exec: true}
    examples: {allow: [git ls-remote --heads origin]}
  - name: git-fetch-list-default
    description: List the references of the default remote.
    capability: git.fetch
    command: git ls-remote
    options: *ls-remote
    sandbox: {exec: true}
    examples: {allow: [git ls-remote --tags]}
  - name: git-fetch-remote
    description: Describe a remote, or bring its branches up to date.
    capability: git.fetch
    command: git remote {ask} {remote}?
    args: {ask: {one_of: [show, update, prune]}}
    options: [-n, -v|--verbose, -p|--prune]
    sandbox: {exec: true}
    examples: {allow: [git remote show origin]}
  - name: git-fetch-clone
    description: Copy a repository into the workspace.
    capability: git.fetch
    consequence: recoverable
    command: git clone {url} {path}?
    options: ["--depth {n}", "-b|--branch {name}", --single-branch, --no-tags, "--filter {value}", -q|--quiet]
    sandbox: {exec: true}
    examples: {hold: [git clone --depth 1 https://example.com/app.git], refuse: [git clone -c core.fsmonitor=./x https://example.com/app.git]}
  - name: git-fetch-submodules
    description: Download submodules and check them out.
    capability: git.fetch
    consequence: recoverable
    command: git submodule update {paths}...
    options: [--init, --recursive, --remote, "--depth {n}"]
    sandbox: {exec: true}
    examples: {hold: [git submodule update --init --recursive]}
  - name: git-push
    description: Publish commits.
    capability: git.push
    consequence: recoverable
    command: git push {remote} {refspecs}...
    option_sets: [push]
    args: *refspecs
    sandbox: {exec: true}
    examples: {hold: [git push -u origin HEAD], refuse: [git push --receive-pack=./x origin]}
  - name: git-push-default
    description: Publish commits to the upstream.
    capability: git.push
    consequence: recoverable
    command: git push
    option_sets: [push]
    sandbox: {exec: true}
    examples: {hold: [git push]}
  - name: git-push-force-default
    description: Overwrite or delete what the upstream has.
    capability: git.push
    consequence: irreversible
    command: git push
    option_sets: [push, force]
    required: &forced [--force|--force-with-lease|--force-if-includes|--mirror|--delete|--prune]
    sandbox: {exec: true}
    examples: {hold: [git push --force-with-lease]}
  - name: git-push-force
    description: Overwrite or delete what a remote has.
    capability: git.push
    consequence: irreversible
    command: git push {remote} {refspecs}...
    option_sets: [push, force]
    required: *forced
    args: {refspecs: &refspec {pattern: '[^-\s]\S*', description: a refspec}}
    sandbox: {exec: true}
    examples: {hold: [git push origin main -f]}
  - name: git-push-force-refspec
    description: Overwrite (+branch) or delete (:branch) what a remote has.
    capability: git.push
    consequence: irreversible
    command: git push {remote} {refspecs}... {forced} {refspecs}...
    option_sets: [push]
    args: {refspecs: *refspec, forced: {pattern: '[+:]\S*', description: "a refspec that begins with + or :"}}
    sandbox: {exec: true}
    examples: {hold: [git push origin +main, "git push origin :feature"]}

# These also cover the operator's own rules and allowlist entries. A floor finds its words anywhere, so each leaves
# alone the rules in whose commands such a word is a search term, a message or a file.
floors:
  - name: git-floor-push-force
    match: "git push --force*|-f|--mirror|+*"
    at_least: irreversible
    except: &harmless [
      git-grep, git-grep-patterns, git-log, git-diff, git-status, git-blame, git-ls-files, git-add, git-commit, git-stash,
      git-stash-push, git-stash-paths, git-stash-save, git-clean-preview]
  - {name: git-floor-push-delete, match: "git push --delete|-d|--prune|:*", at_least: irreversible, except: *harmless}
  - {name: git-floor-reset, match: git reset --hard, at_least: recoverable, except: *harmless}
  - {name: git-floor-checkout, match: git checkout|switch --force|-f|--discard-changes, at_least: recoverable, except: *harmless}
  - {name: git-floor-branch, match: git branch -D, at_least: recoverable, except: *harmless}
  - {name: git-floor-stash, match: git stash drop|clear, at_least: recoverable, except: *harmless}
  - {name: git-floor-reflog, match: git reflog expire|delete|drop|write, at_least: irreversible, except: *harmless}
  - {name: git-floor-gc, match: git gc --prune, at_least: irreversible, except: *harmless}
  - {name: git-floor-clean, match: git clean --force|-f, at_least: recoverable, except: *harmless}
  - {name: git-floor-repository, match: "git mv .git|*/.git|*/.git/*", at_least: irreversible, except: *harmless}
