# Looking at services and their logs, and changing them with approval. docs/packs.md describes it, and how to let
# systemctl reach its manager. No option that chooses another host, machine or root is admitted.

env:
  SYSTEMD_PAGER: cat
  SYSTEMD_PAGERSECURE: "1"
  SYSTEMD_COLORS: "0"

defaults:
  capability: systemd.read
  consequence: reversible
  sandbox: {exec: false, read: [/run/systemd/system]} # without that, systemctl concludes that systemd is not running
  args:
    unit: &unit {pattern: '\w[\w:.@\\-]*', description: "the name of a unit, with no glob"}
    units: *unit
    patterns: {pattern: '[\w*?\[][\w:.@\\*?\[\]-]*', description: "the name of a unit, or a glob"}
    n: {pattern: '\+?\d+|all', description: a number}
    value: {text: true}

option_sets:
  common: &common [--system, --user, --no-pager, --no-ask-password, -q|--quiet]
  show: &show [
    --system, --user, --no-pager, --no-ask-password, -q|--quiet, -a|--all, -l|--full, --failed, "-t|--type {value}",
    "--state {value}", "-p|--property {value}", "-P {value}", --value, "-n|--lines {n}", "-o|--output {value}", --no-legend,
    --plain, --reverse, --before, --after, --with-dependencies, --show-types, "--timestamp {value}"]

rules:
  - name: systemd-list
    description: List units.
    command: systemctl
    option_sets: [show]
    options: [--version]
    examples: {allow: [systemctl --failed --no-pager, systemctl --version]}
  - name: systemd-show
    description: Show the state, settings or files of units.
    command: systemctl {show} {patterns}...
    global_options: *show
    option_sets: [show]
    args:
      show:
        one_of: [
          status, show, cat, is-active, is-enabled, is-failed, is-system-running, get-default, list-units, list-unit-files,
          list-timers, list-sockets, list-jobs, list-dependencies]
    sandbox: &journal {read: [/var/log/journal, /run/log/journal]}
    examples:
      allow: [systemctl status nginx -n 50 --no-pager, systemctl --user list-units --type=service]
      refuse: [systemctl status nginx -H other-host, systemctl --root=/mnt list-unit-files]
  - name: systemd-journal
    description: Read the journal.
    command: journalctl {matches}...
    options: [
      "-u|--unit {patterns}", "--user-unit {patterns}", "-t|--identifier {value}", "-p|--priority {value}", "-g|--grep {value}",
      "-S|--since {value}", "-U|--until {value}", "-b|--boot={value}?", "-{n}", "-n|--lines={n}?", "-o|--output {value}",
      "--output-fields {value}", "--facility {value}", "-c|--cursor {value}", "--after-cursor {value}", --show-cursor,
      "--case-sensitive={value}?", -k|--dmesg, -r|--reverse, -f|--follow, -e|--pager-end, -x|--catalog, -a|--all, -l|--full,
      -q|--quiet, --utc, --no-hostname, --no-tail, --no-pager, --system, --user, --list-boots, --disk-usage, -N|--fields,
      "-F|--field {value}", --version]
    # journalctl takes a number after -n or -b for that option's value.
    args: {matches: {pattern: '(?s)[A-Z_][A-Z0-9_]*=.*|\+|\+?[\da-f]+|all', description: "FIELD=VALUE, or the number for -n or -b"}}
    sandbox: *journal
    examples:
      allow: [journalctl -u nginx -n 100 --since '1 hour ago' --no-pager, journalctl -xeu nginx, journalctl -b -1 -p err]
      refuse: [journalctl --vacuum-time=1s, journalctl --rotate, journalctl -D /mnt/journal]

  - name: systemd-control
    description: Start, stop, restart or reload units.
    capability: systemd.write
    consequence: recoverable
    command: systemctl {control} {unit} {units}...
    global_options: *common
    option_sets: [common]
    options: [--no-block, --wait, "-s|--signal {value}"]
    args: {control: {one_of: [start, stop, restart, reload, try-restart, reload-or-restart, try-reload-or-restart, kill]}}
    examples: {hold: [systemctl restart nginx], refuse: ["systemctl stop '*'"]}
  - name: systemd-enable
    description: Choose whether units start at boot.
    capability: systemd.write
    consequence: recoverable
    command: systemctl {enable} {unit} {units}...
    global_options: [--system, --user, --no-pager, --no-ask-password, -q|--quiet, --now]
    option_sets: [common]
    options: [--now, --runtime, --no-reload]
    args: {enable: {one_of: [enable, disable, reenable, mask, unmask]}}
    examples: {hold: [systemctl enable --now nginx], refuse: [systemctl enable ./own.service, systemctl link ./own.service, systemctl edit nginx]}
  - name: systemd-reload
    description: Read unit files again, or clear the failed state of units.
    capability: systemd.write
    consequence: recoverable
    command: systemctl {reload} {units}...
    global_options: *common
    option_sets: [common]
    args: {reload: {one_of: [daemon-reload, reset-failed]}}
    examples: {hold: [systemctl daemon-reload]}
  - name: systemd-power
    description: Restart, stop or suspend the machine.
    capability: systemd.power
    consequence: irreversible
    command: systemctl {power}
    global_options: *common
    option_sets: [common]
    args: {power: {one_of: [reboot, poweroff, halt, suspend, hibernate]}}
    examples: {hold: [systemctl reboot], refuse: [systemctl isolate rescue.target]}

# These also cover the operator's own rules and allowlist entries.
floors:
  - name: systemd-floor-power
    match: systemctl reboot|soft-reboot|poweroff|halt|kexec|suspend|hibernate|hybrid-sleep|suspend-then-hibernate|rescue|emergency|isolate|switch-root
    at_least: irreversible
  - name: systemd-floor-targets
    match: systemctl start|stop|restart|try-restart|reload-or-restart|kill|enable|disable|mask *.target|systemd-*
    at_least: irreversible
  # Without these, nobody can log in to repair the damage.
  - name: systemd-floor-access
    match: systemctl stop|kill|disable|mask ssh|sshd|ssh.*|sshd.*|dbus*|network*|NetworkManager*|genesisguard*
    at_least: irreversible
  - {name: systemd-floor-stop, match: systemctl stop|kill|disable|mask|restart, at_least: recoverable}
  - {name: systemd-floor-vacuum, match: journalctl --vacuum*, at_least: irreversible}
