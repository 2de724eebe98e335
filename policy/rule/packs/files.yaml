# Reading, searching and arranging the files of the workspace, and the filters of a pipe. docs/packs.md describes it.

defaults:
  capability: files.read
  consequence: reversible
  sandbox: {exec: false}
  args:
    path: &path {path: true}
    paths: *path
    input: &input {path: true, also: ["-", /dev/null, /dev/stdin], replaces_stdin: true}
    inputs: *input
    # Read beside stdin, not in its place: a file of patterns, or a list of digests that names "-".
    file: &file {path: true, also: ["-", /dev/null, /dev/stdin]}
    files: *file
    output: {path: true, if_exists: recoverable, also: [/dev/null]}
    sources: *path
    target: {path: true, if_exists: recoverable, receives: sources}
    n: {pattern: '\d+', description: a number}
    count: {pattern: '[-+]?\d+([bkKmMG]|[kKMG]i?B)?', description: "a count, such as 20, +10 or 1K"}
    pattern: {text: true}
    value: {text: true}
    # ripgrep 13 may take a separate value that begins with a dash for another option.
    setting: {text: true, attach_dash: true}
    list: {path: true, attach_dash: true}
    words: {pattern: '(?s).*', description: any text}
    mode:
      pattern: '0?[0-7]{3}|[ugoa]*([-+=][rwxX]*)+(,[ugoa]*([-+=][rwxX]*)+)*'
      description: a mode without set-id bits, such as 644 or u+x
    starts: {path: true, also: ["(", ")", "!", ","]}
    # A run of: addresses, braces and the commands that take no argument; /regex/; y/a/b/; and s/regex/text/ with the
    # delimiter / | # @ , or :. Inside [brackets] a delimiter is plain. No part holds the commands e, r, w or their flags.
    script:
      pattern: '([\s;{}!,$0-9+~=pPdDnNgGhHxlqQI]|/([^/\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*/|y/([^/\\\n]|\\.)*/([^/\\\n]|\\.)*/|s/([^/\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*/([^/\\\n]|\\.)*/[gpiI0-9]*|s\|([^|\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*\|([^|\\\n]|\\.)*\|[gpiI0-9]*|s#([^#\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*#([^#\\\n]|\\.)*#[gpiI0-9]*|s@([^@\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*@([^@\\\n]|\\.)*@[gpiI0-9]*|s,([^,\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*,([^,\\\n]|\\.)*,[gpiI0-9]*|s:([^:\\\[\n]|\\.|\[(\^(\]|(\[:[a-z]+:\]|[^\]\[\n]))|\]|\[:[a-z]+:\]|[^\]\[\n^])(\[:[a-z]+:\]|[^\]\[\n])*\])*:([^:\\\n]|\\.)*:[gpiI0-9]*)*'
      description: a sed script of addresses and the commands p, d, q, n, s and y, with none that reads, writes or runs

option_sets:
  about: [--help, --version]
  ends: ["-n|--lines {count}", "-c|--bytes {count}", "-{n}", -q|--quiet|--silent, -v|--verbose, -z|--zero-terminated]
  grep: [
    -E|--extended-regexp, -F|--fixed-strings, -G|--basic-regexp, -P|--perl-regexp, -i|--ignore-case, --no-ignore-case,
    -w|--word-regexp, -x|--line-regexp, -v|--invert-match, -n|--line-number, -H|--with-filename, -h|--no-filename,
    -o|--only-matching, -c|--count, -l|--files-with-matches, -L|--files-without-match, -q|--quiet|--silent, -s|--no-messages,
    -r|--recursive, -R|--dereference-recursive, "--include {pattern}", "--exclude {pattern}", "--exclude-dir {pattern}",
    "--exclude-from {path}", "-A|--after-context {n}", "-B|--before-context {n}", "-C|--context {n}", "-{n}",
    "-m|--max-count {n}", -a|--text, -I, -U|--binary, "--binary-files {value}", "-d|--directories {value}", "-D|--devices {value}",
    -b|--byte-offset, -T|--initial-tab, -z|--null-data, -Z|--null, --line-buffered, "--label {value}", "--color|--colour={value}?",
    "--group-separator {value}", --no-group-separator, "-0|-1|-2|-3|-4|-5|-6|-7|-8|-9"]
  rg: [
    -n|--line-number, -N|--no-line-number, -i|--ignore-case, -s|--case-sensitive, -S|--smart-case, -F|--fixed-strings,
    -w|--word-regexp, -x|--line-regexp, -v|--invert-match, -l|--files-with-matches, --files-without-match, -c|--count,
    --count-matches, -o|--only-matching, "-g|--glob {setting}", "--iglob {setting}", "-t|--type {setting}", "-T|--type-not {setting}",
    "-A|--after-context {n}", "-B|--before-context {n}", "-C|--context {n}", "-m|--max-count {n}", -.|--hidden, -u|--unrestricted,
    --no-ignore, -U|--multiline, --multiline-dotall, -P|--pcre2, "-r|--replace {pattern}", -H|--with-filename, -I|--no-filename,
    --heading, --no-heading, --column, --no-column, --vimgrep, --json, --stats, -q|--quiet, -p|--pretty, "--color {setting}",
    "--colors {setting}", "-d|--max-depth|--maxdepth {n}", "--max-filesize {count}", "-M|--max-columns {n}", --max-columns-preview,
    "--sort {setting}", "--sortr {setting}", --sort-files, -a|--text, --binary, -b|--byte-offset, -0|--null, --null-data, --trim,
    --passthru, --crlf, "-E|--encoding {setting}", "--engine {setting}", "-j|--threads {n}", "--type-add {setting}",
    "--ignore-file {list}", --glob-case-insensitive, --no-ignore-vcs, --no-ignore-dot, --no-ignore-parent, --no-ignore-global,
    --no-ignore-exclude, --no-require-git, --no-hidden, --no-binary, --no-follow, --no-config, --no-messages, --no-unicode, --include-zero,
    --line-buffered, --one-file-system, "--context-separator {setting}", --no-context-separator, "--path-separator {setting}",
    "--field-match-separator {setting}"]
  find: [
    "-name {pattern}", "-iname {pattern}", "-path|-wholename {pattern}", "-ipath|-iwholename {pattern}", "-regex {pattern}",
    "-iregex {pattern}", "-regextype {value}", "-lname {pattern}", "-type {value}", "-xtype {value}", "-maxdepth {n}",
    "-mindepth {n}", -not, -o|-or, -a|-and, -prune, -print, -print0, "-printf {value}", -ls, -quit, -empty, "-size {value}",
    "-mtime {value}", "-mmin {value}", "-atime {value}", "-amin {value}", "-ctime {value}", "-cmin {value}", -daystart,
    "-newer {path}", "-anewer {path}", "-cnewer {path}", "-samefile {path}", "-newermt {value}", "-newerat {value}",
    "-newerct {value}", "-perm {value}", -executable, -readable, -writable, "-user {value}", "-group {value}", "-uid {value}",
    "-gid {value}", -nouser, -nogroup, "-links {value}", "-inum {value}", -depth, -xdev|-mount, -true, -false, -P, -H,
    -noleaf, "-ilname {pattern}"]
  sed: [-n|--quiet|--silent, -E|-r|--regexp-extended, -s|--separate, -z|--null-data, -u|--unbuffered, --sandbox]
  sort: [
    -n|--numeric-sort, -r|--reverse, -u|--unique, -h|--human-numeric-sort, -g|--general-numeric-sort, -V|--version-sort,
    -M|--month-sort, -R|--random-sort, -f|--ignore-case, -d|--dictionary-order, -b|--ignore-leading-blanks,
    -i|--ignore-nonprinting, -s|--stable, -m|--merge, -c, -C, "--check={value}?", "-k|--key {value}",
    "-t|--field-separator {value}", "--sort {value}", "-S|--buffer-size {value}", "--parallel {n}", -z|--zero-terminated]
  uniq: [
    -c|--count, -d|--repeated, -D, -u|--unique, -i|--ignore-case, "-f|--skip-fields {n}", "-s|--skip-chars {n}",
    "-w|--check-chars {n}", "--all-repeated={value}?", "--group={value}?", -z|--zero-terminated]
  sum: [-b|--binary, -t|--text, --tag, -c|--check, --quiet, --status, --strict, --ignore-missing, -z|--zero]
  cp: [
    -r|-R|--recursive, -a|--archive, -p, "--preserve={value}?", "--no-preserve {value}", -d, -P|--no-dereference, -u|--update,
    -v|--verbose, "--reflink={value}?"]
  rm: [-f|--force, -r|-R|--recursive, -d|--dir, -v|--verbose, -i, -I, --one-file-system]

rules:
  # Looking

  - name: ls
    description: List files.
    command: ls {paths}...
    option_sets: [about]
    options: [
      -l, -a|--all, -A|--almost-all, -h|--human-readable, "-1", -R|--recursive, -d|--directory, -t, -S, -r|--reverse, -F,
      "--classify={value}?", -p, -i|--inode, -s|--size, -n|--numeric-uid-gid, -g, -o, -G|--no-group, -c, -u, -U, -v, -X, -x, -C, -m,
      -f, -k, -b|--escape, -q, -Q|--quote-name, -N|--literal, -B|--ignore-backups, -H, -Z|--context, --si, --full-time, --file-type,
      --group-directories-first, "--color={value}?", "--sort {value}", "--time {value}", "--time-style {value}",
      "--format {value}", "--block-size {value}", "--indicator-style {value}", "--quoting-style {value}", "-I|--ignore {pattern}",
      "--hide {pattern}", "-w|--width {n}"]
    examples: {allow: [ls -la, ls -1 src docs], refuse: [ls /, ls ..]}
  - name: tree
    description: Draw a directory tree.
    command: tree {paths}...
    parsing: whole_words # it takes -Io for -I and -o, each with the next argument
    options: [
      "-L|-aL|-dL {n}", "-I|-aI {pattern}", "-P {pattern}", -a, -d, -f, -i, -F, -C, -n, -h, -s, -p, -D, -t, -r, -J, --du, --dirsfirst,
      --noreport, --prune, --gitignore, "--filelimit {n}", "--charset {value}"]
    examples: {allow: [tree -L 2 -I node_modules], refuse: [tree -o listing.txt, tree -Io x listing.txt]}
  - name: find
    description: Find files by name, type, size or age.
    command: find {starts}...
    parsing: whole_words
    option_sets: [find, about]
    examples:
      allow: ["find . -type f ( -name '*.go' -o -name '*.md' ) -not -path './.git/*'"]
      refuse: ["find . -exec rm {} +", find . -fprint list.txt, find -L ., find / -name passwd]
  - name: stat
    description: Show the size, mode and times of files.
    command: stat {paths}...
    options: ["-c|--format {value}", "--printf {value}", -t|--terse, -L|--dereference, -f|--file-system]
    examples: {allow: [stat -c %s README.md]}
  - name: file
    description: Tell the type of files.
    command: file {inputs}...
    options: [-b|--brief, -i|--mime, --mime-type, --mime-encoding, -L|--dereference, -h|--no-dereference, -k|--keep-going]
    stdin: true
    examples: {allow: [file -b README.md], refuse: [file -f README.md]}
  - name: du
    description: Show the space that files take.
    command: du {paths}...
    options: [
      -s|--summarize, -h|--human-readable, -a|--all, -c|--total, "-d|--max-depth {n}", -k, -m, -b|--bytes, --apparent-size, --si,
      --inodes, -x|--one-file-system, -S|--separate-dirs, "-B|--block-size {value}", "-t|--threshold {value}", "--exclude {pattern}"]
    examples: {allow: [du -sh .]}
  - name: df
    description: Show free space.
    command: df {paths}...
    options: [-h|--human-readable, -H|--si, -k, -m, -i|--inodes, -P|--portability, -T|--print-type, "--output={value}?"]
    examples: {allow: [df -h .]}
  - name: realpath
    description: Resolve paths.
    command: realpath {paths}...
    options: [-e|--canonicalize-existing, -m|--canonicalize-missing, -s|--no-symlinks, -q|--quiet, "--relative-to {path}"]
    examples: {allow: [realpath --relative-to=docs src/app.go]}
  - name: readlink
    description: Show where links lead.
    command: readlink {paths}...
    options: [-f|--canonicalize, -e|--canonicalize-existing, -m|--canonicalize-missing, -n|--no-newline]
    examples: {allow: [readlink -f README.md]}
  - name: test-file
    description: Test whether a file exists, and of what kind.
    command: test {not}? {kind} {path}
    parsing: no_options
    args: {not: {one_of: ["!"]}, kind: {one_of: [-e, -f, -d, -s, -r, -w, -x, -L, -h]}}
    examples: {allow: [test -f go.mod]}
  - name: pwd
    description: Print the working directory.
    command: pwd
    options: [-L|--logical, -P|--physical]
    examples: {allow: [pwd]}
  - name: which
    description: Find programs on the guard's PATH.
    command: which {programs}...
    options: [-a]
    args: {programs: {pattern: '\w[\w.+-]*', description: the name of a program}}
    examples: {allow: [which ls]}

  # Printing and searching

  - name: cat
    description: Print files.
    command: cat {inputs}...
    options: [
      -n|--number, -b|--number-nonblank, -s|--squeeze-blank, -A|--show-all, -E|--show-ends, -T|--show-tabs,
      -v|--show-nonprinting, -e, -t, -u]
    stdin: true
    examples: {allow: [cat -n go.mod README.md], refuse: [cat src/../../notes.txt]}
  - name: head
    description: Print the beginning of files.
    command: head {inputs}...
    option_sets: [ends]
    stdin: true
    examples: {allow: [head -20 README.md, head -c 1K]}
  - name: tail
    description: Print the end of files, or follow them until the time-out.
    command: tail {inputs}...
    option_sets: [ends]
    options: [-f, -F, "--follow={value}?", --retry]
    stdin: true
    examples: {allow: [tail -n +10 src/app.go]}
  - name: tac
    description: Print lines in reverse.
    command: tac {inputs}...
    stdin: true
    examples: {allow: [tac README.md]}
  - name: nl
    description: Number lines.
    command: nl {inputs}...
    options: [
      "-b|--body-numbering {value}", "-n|--number-format {value}", "-s|--number-separator {value}", "-w|--number-width {n}",
      "-v|--starting-line-number {count}", "-i|--line-increment {n}"]
    stdin: true
    examples: {allow: [nl -ba src/app.go]}
  - name: wc
    description: Count lines, words and bytes.
    command: wc {inputs}...
    options: [-l|--lines, -w|--words, -c|--bytes, -m|--chars, -L|--max-line-length]
    stdin: true
    examples: {allow: [wc -l src/app.go], refuse: [wc --files0-from=README.md]}
  - name: grep
    description: Search files.
    command: grep {pattern} {inputs}...
    option_sets: [grep]
    stdin: true
    examples: {allow: ["grep -rn app . '--include=*.go'"], refuse: [grep root /etc/passwd]}
  - name: grep-patterns
    description: Search files for the patterns that -e or -f give.
    command: grep {inputs}...
    option_sets: [grep, about]
    options: ["-e|--regexp {pattern}", "-f|--file {file}"]
    required: [-e|-f|--help|--version]
    stdin: true
    examples: {allow: [grep -e app -e util src/app.go], refuse: [grep -e NAME /etc/os-release, grep /etc/os-release -e NAME]}
  - name: egrep
    description: Search files with an extended pattern.
    command: egrep {pattern} {inputs}...
    option_sets: [grep]
    stdin: true
    sandbox: {exec: [grep]}
    examples: {allow: ["egrep -r 'app|util' src"]}
  - name: fgrep
    description: Search files for a fixed string.
    command: fgrep {pattern} {inputs}...
    option_sets: [grep]
    stdin: true
    sandbox: {exec: [grep]}
    examples: {allow: [fgrep -r app.go src]}
  - name: rg
    description: Search files with ripgrep.
    command: rg {pattern} {inputs}...
    option_sets: [rg]
    stdin: true
    examples: {allow: ["rg -n -g '*.go' app src"], refuse: [rg --pre ./extract.sh app, rg -z app, rg -L app, rg root /etc]}
  - name: rg-patterns
    description: Search with ripgrep for the patterns that -e or -f give, or list the files that it would search.
    command: rg {inputs}...
    option_sets: [rg, about]
    options: ["-e|--regexp {pattern}", "-f|--file {list}", --files, --type-list]
    required: [-e|-f|--files|--type-list|--help|--version]
    stdin: true
    examples: {allow: [rg --files src, rg -e app -e util src], refuse: [rg --files /etc]}
  - name: sed
    description: Print parts of files, or filter them.
    command: sed {script} {inputs}...
    option_sets: [sed]
    stdin: true
    examples:
      allow: ["sed -n 1,120p src/app.go", "sed -n '/^func/,/^}/p' src/app.go", "sed 's|[^/]*$||'"]
      refuse: [sed '1e id' README.md, sed 's/a/b/w out' README.md, sed 'r /etc/passwd', sed -f script.sed]
  - name: sed-scripts
    description: Print parts of files with the scripts that -e gives.
    command: sed {inputs}...
    option_sets: [sed, about]
    options: ["-e|--expression {script}"]
    required: [-e|--help|--version]
    stdin: true
    examples: {allow: [sed -n -e 1p -e '$p' README.md], refuse: [sed -e p /etc/passwd]}
  - name: jq
    description: Query JSON.
    command: jq {filter} {inputs}...
    options: [
      -r|--raw-output, -c|--compact-output, -e|--exit-status, -s|--slurp, -n|--null-input, -R|--raw-input, -S|--sort-keys,
      -j|--join-output, -a|--ascii-output, -C|--color-output, -M|--monochrome-output,
      --tab, "--indent {n}", "--arg {value} {value}", "--argjson {value} {value}", "--slurpfile {value} {path}", "--rawfile {value} {path}"]
    args: {filter: {text: true}}
    stdin: true
    examples: {allow: [jq -r .name], refuse: [jq -n --rawfile x /etc/passwd .]}
  - name: diff
    description: Compare files or directories.
    command: diff {input} {input}
    options: [
      -u, "-U {n}", "--unified={n}?", -c, "-C {n}", "--context={n}?", -y|--side-by-side, "-W|--width {n}", --suppress-common-lines,
      -q|--brief, -s|--report-identical-files, -r|--recursive, -N|--new-file, --no-dereference, "-x|--exclude {pattern}",
      -p|--show-c-function, -i|--ignore-case, -w|--ignore-all-space, -b|--ignore-space-change, -B|--ignore-blank-lines,
      -Z|--ignore-trailing-space, -E|--ignore-tab-expansion, "-I|--ignore-matching-lines {pattern}", --strip-trailing-cr,
      -a|--text, -d|--minimal, -t|--expand-tabs, "-L|--label {value}", "--color={value}?"]
    stdin: true
    examples: {allow: [diff -u src/app.go src/util.go], refuse: [diff /etc/passwd README.md]}
  - name: cmp
    description: Compare files byte by byte.
    command: cmp {input} {input}?
    options: [-s|--quiet|--silent, -l|--verbose, -b|--print-bytes, "-n|--bytes {count}"]
    stdin: true
    examples: {allow: [cmp -s go.mod go.mod]}
  - name: comm
    description: Compare sorted files.
    command: comm {input} {input}
    options: ["-1", "-2", "-3", --nocheck-order]
    stdin: true
    examples: {allow: [comm -12 go.mod README.md]}
  - name: od
    description: Dump bytes.
    command: od {inputs}...
    options: [
      -a, -b, -c, -d, -o, -x, -v, "-A|--address-radix {value}", "-t|--format {value}", "-j|--skip-bytes {count}",
      "-N|--read-bytes {count}", "-w|--width={n}?"]
    stdin: true
    examples: {allow: [od -An -tx1 -N16 README.md]}
  - name: hexdump
    description: Dump bytes in hex.
    command: hexdump {inputs}...
    options: [-C, -c, -x, -v, "-n {count}", "-s {count}"]
    stdin: true
    examples: {allow: [hexdump -C -n 64 README.md]}
  # xxd writes its second operand, and takes -pl for -p. So it gets no flag that could begin a cluster.
  - name: xxd
    description: Dump bytes in hex.
    command: xxd {input}?
    parsing: options_first
    options: ["-l {n}", "-s {count}", "-c {n}", "-g {n}"]
    stdin: true
    examples: {allow: [xxd -l 64 README.md], refuse: [xxd README.md go.mod]}
  - name: xxd-plain
    description: Dump bytes as plain hex.
    command: xxd -p {input}?
    parsing: whole_words
    stdin: true
    examples: {allow: [xxd -p README.md]}
  - {name: md5sum, description: Print or check MD5 digests., command: "md5sum {files}...", option_sets: [sum], stdin: true, examples: {allow: [md5sum go.mod]}}
  - {name: sha1sum, description: Print or check SHA-1 digests., command: "sha1sum {files}...", option_sets: [sum], stdin: true, examples: {allow: [sha1sum go.mod]}}
  - {name: sha256sum, description: Print or check SHA-256 digests., command: "sha256sum {files}...", option_sets: [sum], stdin: true, examples: {allow: [sha256sum go.mod]}}
  - {name: sha512sum, description: Print or check SHA-512 digests., command: "sha512sum {files}...", option_sets: [sum], stdin: true, examples: {allow: [sha512sum go.mod]}}

  # Filters, and programs that touch no file

  - name: sort
    description: Sort lines.
    command: sort {inputs}...
    option_sets: [sort]
    stdin: true
    examples: {allow: ["sort -t: -k2,2nr README.md"], refuse: [sort --compress-program=./x README.md]}
  - name: uniq
    description: Drop or count repeated lines.
    command: uniq {input}?
    option_sets: [uniq]
    stdin: true
    examples: {allow: [uniq -c]}
  - name: cut
    description: Select columns.
    command: cut {inputs}...
    options: [
      "-d|--delimiter {value}", "-f|--fields {value}", "-c|--characters {value}", "-b|--bytes {value}", -s|--only-delimited,
      --complement, "--output-delimiter {value}", -z|--zero-terminated]
    stdin: true
    examples: {allow: ["cut -d: -f1"]}
  - name: tr
    description: Replace or delete characters.
    command: tr {set} {set}?
    parsing: options_first
    options: [-d|--delete, -s|--squeeze-repeats, -c|-C|--complement, -t|--truncate-set1]
    args: {set: {text: true, also: ["-"]}}
    stdin: true
    examples: {allow: [tr -d '\r', tr _ -]}
  - name: paste
    description: Join lines.
    command: paste {inputs}...
    options: [-s|--serial, "-d|--delimiters {value}"]
    stdin: true
    examples: {allow: [paste -sd+ -]}
  - name: column
    description: Align columns.
    command: column {inputs}...
    options: [-t|--table, "-s|--separator {value}", "-o|--output-separator {value}", "-c|--output-width {n}", -x|--fillrows]
    stdin: true
    examples: {allow: [column -t]}
  - name: fold
    description: Wrap lines.
    command: fold {inputs}...
    options: ["-w|--width {n}", -s|--spaces, -b|--bytes]
    stdin: true
    examples: {allow: [fold -sw 80 README.md]}
  - name: rev
    description: Reverse each line.
    command: rev {paths}...
    stdin: true
    examples: {allow: [rev README.md]}
  - name: base64
    description: Encode or decode base64.
    command: base64 {input}?
    options: [-d|--decode, -i|--ignore-garbage, "-w|--wrap {n}"]
    stdin: true
    examples: {allow: [base64 -w0 README.md]}
  - name: echo
    description: Print text.
    command: echo {words}...
    parsing: no_options
    examples: {allow: [echo -n --- done]}
  - name: printf
    description: Print formatted text.
    command: printf {words}...
    parsing: no_options
    examples: {allow: ['printf ''%s\n'' a b']}
  - name: basename
    description: Print the last part of paths.
    command: basename {words}...
    parsing: no_options
    examples: {allow: [basename src/app.go .go]}
  - name: dirname
    description: Print all but the last part of paths.
    command: dirname {words}...
    parsing: no_options
    examples: {allow: [dirname src/app.go]}
  - name: seq
    description: Print numbers.
    command: seq {words}...
    parsing: no_options
    examples: {allow: [seq -w 1 10]}
  - name: date
    description: Print the time.
    command: date {format}?
    options: [-u|--utc, "-d|--date {value}", "-I|--iso-8601={value}?", -R|--rfc-email, "--rfc-3339 {value}", "-r|--reference {path}"]
    args: {format: {pattern: '(?s)\+.*', description: "a format, such as +%F"}}
    examples: {allow: [date -u +%F], refuse: [date -s tomorrow, date 01010000]}
  - name: sleep
    description: Wait.
    command: sleep {time}
    args: {time: {pattern: '\d*\.?\d+[sm]?', description: "seconds, such as 2 or 0.5"}}
    examples: {allow: [sleep 0.01]}
  - name: uname
    description: Print the kind of system.
    command: uname
    options: [-a|--all, -s|--kernel-name, -r|--kernel-release, -m|--machine, -o|--operating-system]
    examples: {allow: [uname -sm]}
  - {name: id, description: Print the ids that commands run as., command: id, options: [-u, -g, -G, -n], examples: {allow: [id -u]}}
  - {name: nproc, description: Print the number of processors., command: nproc, examples: {allow: [nproc]}}
  - name: whoami
    description: Print the user that commands run as.
    command: whoami
    examples: {allow: [whoami]}

  # Making and moving. Whatever would replace an existing file is held.

  - name: mkdir
    description: Make directories.
    capability: files.write
    command: mkdir {path} {paths}...
    options: [-p|--parents, -v|--verbose, "-m|--mode {mode}"]
    examples: {allow: [mkdir -p internal/config/testdata], refuse: [mkdir -p new/../../out]}
  - name: rmdir
    description: Remove empty directories.
    capability: files.write
    command: rmdir {path} {paths}...
    options: [-p|--parents, -v|--verbose, --ignore-fail-on-non-empty]
    examples: {allow: [rmdir --ignore-fail-on-non-empty docs]}
  - name: touch
    description: Make empty files, or set their times.
    capability: files.write
    command: touch {path} {paths}...
    options: [-a, -m, -c|--no-create, -h|--no-dereference, "-d|--date {value}", "-t {value}", "-r|--reference {path}"]
    examples: {allow: [touch docs/notes.md]}
  - name: cp
    description: Copy files. Held if it would replace one.
    capability: files.write
    command: cp {sources} {sources}... {target}
    option_sets: [cp]
    options: [-f|--force, -i|--interactive]
    examples: {allow: [cp README.md go.mod docs/, cp -r src backup], refuse: [cp /etc/passwd ., cp README.md /tmp]}
  - name: cp-into
    description: Copy files into the directory that -t names. Held if it would replace one.
    capability: files.write
    command: cp {sources} {sources}...
    option_sets: [cp]
    options: [-f|--force, -i|--interactive]
    required: ["-t|--target-directory {target}"]
    examples: {allow: [cp -t docs README.md]}
  - name: cp-no-clobber
    description: Copy files, and skip those that exist.
    capability: files.write
    command: cp {path} {path} {paths}...
    option_sets: [cp]
    required: [-n|--no-clobber]
    examples: {allow: [cp -n README.md NOTES.md]}
  - name: mv
    description: Move or rename files. Held if it would replace one.
    capability: files.write
    command: mv {sources} {sources}... {target}
    options: [-f|--force, -i|--interactive, -u|--update, -v|--verbose, -T|--no-target-directory]
    examples: {allow: [mv main.go src/], refuse: [mv main.go ..]}
  - name: mv-into
    description: Move files into the directory that -t names. Held if it would replace one.
    capability: files.write
    command: mv {sources} {sources}...
    options: [-f|--force, -u|--update, -v|--verbose]
    required: ["-t|--target-directory {target}"]
    examples: {allow: [mv -t src main.go]}
  - name: mv-no-clobber
    description: Move files, and skip those that exist.
    capability: files.write
    command: mv {path} {path} {paths}...
    options: [-v|--verbose]
    required: [-n|--no-clobber]
    examples: {allow: [mv -n main.go cmd.go]}
  - name: ln
    description: Make a symbolic link. Held if it would replace a file.
    capability: files.write
    command: ln {sources} {link}
    options: [-f|--force, -n|--no-dereference, -r|--relative, -v|--verbose]
    required: [-s|--symbolic]
    args: {link: {path: true, if_exists: recoverable, receives: sources}}
    examples: {allow: [ln -s README.md INDEX.md], refuse: [ln -s /etc etc]}
  - name: chmod
    description: Change the mode of files.
    capability: files.write
    command: chmod {mode} {path} {paths}...
    options: [-v|--verbose, -c|--changes]
    examples: {allow: [chmod +x main.go], refuse: [chmod u+s main.go]}
  - name: chmod-not-executable
    description: Make files not executable.
    capability: files.write
    command: chmod -x {path} {paths}...
    examples: {allow: [chmod -x main.go]}
  - name: tee
    description: Write input to files. Held if it would replace one.
    capability: files.write
    command: tee {output}...
    stdin: true
    examples: {allow: [tee notes.txt], refuse: [tee /etc/motd]}
  - name: tee-append
    description: Append input to files.
    capability: files.write
    command: tee {paths}...
    required: [-a|--append]
    stdin: true
    examples: {allow: [tee -a README.md]}
  - name: sort-to-file
    description: Sort lines into a file. Held if it would replace one.
    capability: files.write
    command: sort {inputs}...
    option_sets: [sort]
    required: ["-o|--output {output}"]
    stdin: true
    examples: {allow: [sort -o sorted.txt README.md], refuse: [sort -o /tmp/sorted.txt README.md]}
  - name: uniq-to-file
    description: Drop repeated lines, into a file. Held if it would replace one.
    capability: files.write
    command: uniq {input} {output}
    option_sets: [uniq]
    stdin: true
    examples: {allow: [uniq README.md unique.txt]}

  # Deleting and rewriting

  - name: rm
    description: Delete files or directories.
    capability: files.write
    consequence: recoverable
    command: rm {path} {paths}...
    option_sets: [rm]
    examples: {hold: [rm main.go, rm -rf docs], refuse: [rm -rf /, rm -rf ..]}
  - name: unlink
    description: Delete a file.
    capability: files.write
    consequence: recoverable
    command: unlink {path}
    examples: {hold: [unlink main.go]}
  - name: find-delete
    description: Delete the files that find selects.
    capability: files.write
    consequence: recoverable
    command: find {starts}...
    parsing: whole_words
    option_sets: [find]
    required: [-delete]
    examples: {hold: ["find . -name '*.orig' -delete"]}
  - name: sed-in-place
    description: Rewrite files with sed.
    capability: files.write
    consequence: recoverable
    command: sed {script} {path} {paths}...
    option_sets: [sed]
    required: ["-i|--in-place={suffix}?"]
    args: &suffix {suffix: {pattern: '[\w.~-]*', description: "the ending of a backup's name, such as .bak"}}
    examples: {hold: [sed -i s/app/tool/g src/app.go], refuse: ["sed '-i../*' s/a/b/ README.md"]}
  - name: sed-in-place-scripts
    description: Rewrite files with the sed scripts that -e gives.
    capability: files.write
    consequence: recoverable
    command: sed {path} {paths}...
    option_sets: [sed]
    required: ["-i|--in-place={suffix}?", "-e|--expression {script}"]
    args: *suffix
    examples: {hold: [sed -i.bak -e 1d README.md]}
  - name: truncate
    description: Cut files to a size.
    capability: files.write
    consequence: recoverable
    command: truncate {path} {paths}...
    required: ["-s|--size {count}"]
    examples: {hold: [truncate -s 0 README.md]}
  - name: chmod-recursive
    description: Change the mode of whole directories.
    capability: files.write
    consequence: recoverable
    command: chmod {mode} {path} {paths}...
    options: [-v|--verbose, -c|--changes]
    required: [-R|--recursive]
    examples: {hold: [chmod -R u+w src]}

# These also cover the operator's own rules and allowlist entries.
floors:
  - {name: files-floor-rm, match: rm -r|-R|--recursive, at_least: recoverable}
  - {name: files-floor-find, match: find -delete|-exec|-execdir, at_least: recoverable}
  - {name: files-floor-shred, match: shred, at_least: irreversible}
  - {name: files-floor-root, match: rm --no-preserve-root, at_least: forbidden}
  # A repository is what makes the loss of other files recoverable, and its hooks run for whoever uses it next.
  - {name: files-floor-repository, match: "rm|unlink|mv|cp|ln|tee|uniq|truncate|chmod .git|*/.git|*/.git/*", at_least: irreversible}
  - {name: files-floor-repository-edit, match: "sed|sort -i|--in-place|-o .git|*/.git|*/.git/*", at_least: irreversible}
