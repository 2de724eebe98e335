#!/bin/sh
# `make demo`: the guard's whole job, in a temporary directory. It fails if any step ends otherwise than it says.
set -eu
dir=$(mktemp -d)
chmod 755 "$dir"
guard=
trap 'stop TERM; rm -rf "$dir"' EXIT
trap 'exit 130' INT TERM
cd "$dir"

say() { printf '\n== %s\n' "$*"; }
show() { printf '$ %s\n' "$*"; "$@"; }
expect() {
  want=$1 got=0
  shift
  show "$@" || got=$?
  [ "$got" = "$want" ] || { echo "The demo expected exit code $want, and got $got." >&2; exit 1; }
}
start() {
  genesisguard start --config "$dir/guard.yaml" >>"$dir/guard.log" 2>&1 &
  guard=$!
  genesisguard health --wait 20s || { cat "$dir/guard.log" >&2; exit 1; }
}
stop() {
  [ -z "$guard" ] || { kill "-$1" "$guard" && wait "$guard"; } 2>/dev/null || true
  guard=
}

say "Set up a guard, with one rule that leases a secret"
show genesisguard init . --include files >/dev/null
(umask 077 && echo made-up-deploy-token >deploy-token)
cat >deploy <<'SCRIPT'
#!/bin/sh
echo "Deploying with a token of ${#DEPLOY_TOKEN} characters: $DEPLOY_TOKEN"
SCRIPT
chmod 755 deploy
cat >>guard.yaml <<RULES
secrets:
  deploy-token: {file: deploy-token}
rules:
  - name: deploy
    capability: deploy
    command: $dir/deploy
    consequence: reversible
    lease: [{secret: deploy-token, env: DEPLOY_TOKEN}]
    $([ "$(id -u)" != 0 ] || echo 'run_as: "65534"')
RULES
. ./agent.env
. ./admin.env
show genesisguard issue --config guard.yaml --capability files.read,files.write,deploy
start
cd workspace

say "Commands that a rule admits run, in a sandbox"
printf 'pear\napple\n' >fruit
show genesisguard run -- mkdir build
show genesisguard run --receipt ../receipt.json --record ../record.json -- sort fruit

say "Any other is refused, with the reason"
expect 126 genesisguard run -- cat ../keys/guard.key

say "A receipt verifies offline, and an altered one does not"
show genesisguard verify --receipt ../receipt.json --record ../record.json --guard-key ../keys/guard.pub
sed 's/"subprocess_exit_code":0/"subprocess_exit_code":1/' ../receipt.json >../altered.json
expect 1 genesisguard verify --receipt ../altered.json --guard-key ../keys/guard.pub

say "A grave command waits for a person, even across a kill -9 of the guard"
expect 75 genesisguard run -- rm -r build
stop KILL
echo "(the guard was killed, and starts again)"
start
show genesisguard holds list
show genesisguard holds approve "$(genesisguard holds list | awk '/pending/ {print $1}')"
show genesisguard run -- rm -r build
[ ! -e build ]
echo "(it ran, and the approval is spent)"
expect 75 genesisguard run -- rm -r build

say "A command uses a secret that its caller never sees"
show genesisguard run -- "$dir/deploy" | tee ../deployed
grep -q redacted ../deployed

say "All of it is in a log that verifies offline"
show genesisguard log list
genesisguard log export >../log.jsonl
show genesisguard log verify ../log.jsonl --guard-key ../keys/guard.pub

say "A confined agent can only go through the guard"
cat >agent.sh <<SCRIPT
echo "Through the guard: \$(sort fruit | head -n 1)"
$(command -v cat) fruit && exit 1
echo "Starting cat directly was blocked."
read -r secret <../deploy-token && exit 1
echo "Reading the secret was blocked."
SCRIPT
show genesisguard confine -- sh agent.sh
