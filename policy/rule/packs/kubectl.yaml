# Looking at a Kubernetes cluster, and changing it with approval. docs/packs.md describes it, and how to give it a
# network and credentials. No option that chooses the server, the user or the kubeconfig is admitted.

env:
  KUBECTL_EXTERNAL_DIFF: ""
  KUBERC: "off"

defaults:
  capability: kubectl.read
  consequence: reversible
  global_options: &scope ["-n|--namespace {name}", "--context {context}", "--request-timeout {duration}"]
  options: *scope
  args:
    name: {pattern: '[a-z0-9][a-z0-9.-]*', description: a name}
    context: {pattern: '\w[\w.:/@-]*', description: the name of a context}
    resource: &resource {pattern: '[A-Za-z0-9][\w.:/,@-]*', description: "a type, a name or TYPE/NAME"}
    resources: *resource
    # kubectl splits this value at commas.
    manifest: {path: true, pattern: '[^,"]+', also: ["-"], description: "a file or directory in the workspace, or - for stdin"}
    output:
      pattern: '(?s)wide|json|yaml|name|(jsonpath|jsonpath-as-json|go-template|template|custom-columns)=.*'
      description: wide, json, yaml, name, jsonpath=..., go-template=... or custom-columns=...
    duration: {pattern: '[\d.]+([hms]+[\d.]*)*', description: "a duration, such as 30s"}
    n: {pattern: '-?\d+', description: a number}
    bool: {one_of: ["true", "false"]}
    value: {text: true}
    change: &change {pattern: '(?s)\w.*', description: "a type, a name, KEY=VALUE or KEY-"}
    changes: *change

option_sets:
  select: ["-l|--selector {value}", "--field-selector {value}", -A|--all-namespaces]
  get: [
    "-o|--output {output}", -w|--watch, --watch-only, --no-headers, --show-labels, --show-kind, --show-managed-fields,
    "-L|--label-columns {value}", "--sort-by {value}", "--template {value}", --ignore-not-found, "--chunk-size {n}",
    "--show-events={bool}?"]
  apply: [-R|--recursive, "-l|--selector {value}", --server-side, "--field-manager {value}"]
  delete: [
    "--grace-period {n}", --force, --now, "--wait={bool}?", "--timeout {duration}", "--ignore-not-found={bool}?", "--cascade={value}?"]

rules:
  - name: kubectl-get
    description: List or describe objects.
    command: kubectl {get} {resource} {resources}...
    args: {get: &get {one_of: [get, describe]}}
    option_sets: [select, get]
    examples:
      allow: [kubectl get pods -A -o wide, kubectl -n prod describe deploy/web]
      refuse: [kubectl get pods --server=https://example.com, kubectl get --raw /api, kubectl get pods -o go-template-file=/etc/passwd]
  - name: kubectl-get-secrets
    description: Show secrets.
    capability: kubectl.secrets
    consequence: irreversible
    command: kubectl {get} {resources}... {secrets} {resources}...
    args: {get: *get, secrets: {pattern: '(?i)([\w.,-]*,)?secrets?([.,/]\S*)?', description: the type secret}}
    option_sets: [select, get]
    examples: {hold: [kubectl get secret db -o yaml, "kubectl get pods,Secrets.v1."]}
  - name: kubectl-logs
    description: Print the logs of containers.
    command: kubectl logs {resources}...
    options: [
      "-c|--container {name}", "--all-containers={bool}?", "--all-pods={bool}?", "-l|--selector {value}", "--tail {n}",
      "--since {duration}", "--since-time {value}", -p|--previous, -f|--follow, "--timestamps={bool}?", "--prefix={bool}?",
      "--limit-bytes {n}", "--max-log-requests {n}", --ignore-errors]
    examples: {allow: [kubectl logs deploy/web -c app --tail=100 --since 1h]}
  - name: kubectl-events
    description: List events.
    command: kubectl events
    options: [-A|--all-namespaces, "--for {resource}", "--types {value}", "-o|--output {output}", -w|--watch, --no-headers]
    examples: {allow: [kubectl events --for pod/web-0]}
  - name: kubectl-top
    description: Show the load of pods or nodes.
    command: kubectl top {kind} {name}?
    args: {kind: {one_of: [pod, pods, po, node, nodes, "no"]}}
    option_sets: [select]
    options: [--containers, --no-headers, --sum, "--sort-by {value}"]
    examples: {allow: [kubectl top pods --sort-by=memory]}
  - name: kubectl-wait
    description: Wait for a condition.
    command: kubectl wait {resource} {resources}...
    option_sets: [select]
    options: ["--for {value}", "--timeout {duration}", --all]
    examples: {allow: [kubectl wait --for=condition=Ready pod/web-0 --timeout=60s]}
  - name: kubectl-rollout-status
    description: Follow a rollout.
    command: kubectl rollout status {resource} {name}?
    options: ["--timeout {duration}", "--revision {n}", "-w|--watch={bool}?", "-l|--selector {value}"]
    examples: {allow: [kubectl rollout status deploy/web --timeout=2m]}
  - name: kubectl-rollout-history
    description: List the revisions of a rollout.
    command: kubectl rollout history {resource} {name}?
    options: ["--revision {n}", "-o|--output {output}"]
    examples: {allow: [kubectl rollout history deployment web]}
  - name: kubectl-explain
    description: Describe the fields of a type.
    command: kubectl explain {resource}
    options: [--recursive, "--api-version {value}"]
    examples: {allow: [kubectl explain pod.spec]}
  - name: kubectl-about
    description: Describe the cluster and its API.
    command: kubectl {about}
    args: {about: {one_of: [version, cluster-info, api-resources, api-versions]}}
    options: [--client, "-o|--output {output}", "--api-group {value}", "--namespaced={bool}?", "--verbs {value}", --no-headers]
    examples: {allow: [kubectl version --client, kubectl api-resources --namespaced=false], refuse: [kubectl cluster-info dump]}
  - name: kubectl-can-i
    description: Ask what the credentials allow.
    command: kubectl auth can-i {asked}...
    args: {asked: {pattern: '[\w*/][\w*.:/-]*', description: "a verb, a type or a name"}}
    options: [--list, -A|--all-namespaces, -q|--quiet, "--subresource {name}"]
    examples: {allow: [kubectl auth can-i delete pods]}
  - name: kubectl-whoami
    description: Show whose credentials these are.
    command: kubectl auth whoami
    options: ["-o|--output {output}"]
    examples: {allow: [kubectl auth whoami]}
  - name: kubectl-current-context
    description: Print the current context.
    command: kubectl config current-context
    examples: {allow: [kubectl config current-context], refuse: [kubectl config view --raw, kubectl config use-context prod]}
  - name: kubectl-contexts
    description: List contexts.
    command: kubectl config get-contexts {context}?
    options: ["-o|--output {output}", --no-headers]
    examples: {allow: [kubectl config get-contexts]}
  - name: kubectl-diff
    description: Show what applying manifests would change.
    command: kubectl diff
    option_sets: [apply]
    required: ["-f|--filename {manifest}"]
    stdin: true
    examples: {allow: [kubectl diff -f deploy/]}
  - name: kubectl-apply-dry-run
    description: Check manifests without applying them.
    command: kubectl apply
    option_sets: [apply]
    options: ["--validate={value}?"]
    required: ["-f|--filename {manifest}", "--dry-run={where}"]
    args: {where: {one_of: [client, server]}}
    stdin: true
    examples: {allow: [kubectl apply -f web.yaml --dry-run=server], refuse: [kubectl apply -f web.yaml --dry-run=client --dry-run=none]}

  - name: kubectl-apply
    description: Apply manifests.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl {apply}
    args: {apply: {one_of: [apply, create, replace]}}
    option_sets: [apply]
    options: ["--validate={value}?", --force-conflicts, --force, "--wait={bool}?", "--timeout {duration}"]
    required: ["-f|--filename {manifest}"]
    stdin: true
    examples:
      hold: [kubectl apply -f web.yaml -n prod]
      refuse: [kubectl apply -f https://example.com/web.yaml, "kubectl apply -f web.yaml,/etc/passwd", kubectl apply -k overlays/prod]
  - name: kubectl-create-namespace
    description: Make a namespace.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl create {namespace} {name}
    args: {namespace: {one_of: [namespace, ns]}}
    examples: {hold: [kubectl create namespace staging], refuse: [kubectl create token default]}
  - name: kubectl-scale
    description: Set the number of replicas.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl scale {resource} {resources}...
    options: ["--current-replicas {n}", "--timeout {duration}", "-l|--selector {value}"]
    required: ["--replicas {n}"]
    examples: {hold: [kubectl scale deploy/web --replicas=3]}
  - name: kubectl-rollout
    description: Restart, pause, resume or undo a rollout.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl rollout {action} {resource} {resources}...
    args: {action: {one_of: [restart, undo, pause, resume]}}
    options: ["--to-revision {n}", "-l|--selector {value}"]
    examples: {hold: [kubectl rollout restart deploy/web]}
  - name: kubectl-set
    description: Set the image, variables or resources of containers.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl set {what} {resource} {changes}...
    args: {what: {one_of: [image, env, resources]}}
    options: ["-c|--containers {value}", "--limits {value}", "--requests {value}"]
    examples: {hold: ["kubectl set image deploy/web app=web:2"], refuse: [kubectl set env deploy/web --list --resolve]}
  - name: kubectl-label
    description: Change labels, annotations or taints.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl {label} {resource} {change} {changes}...
    args: {label: {one_of: [label, annotate, taint]}}
    options: [--overwrite, "-l|--selector {value}"]
    examples: {hold: [kubectl label pod web-0 tier=front --overwrite]}
  - name: kubectl-patch
    description: Change fields of an object.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl patch {resource} {resource}?
    options: ["-p|--patch {value}", "--patch-file {file}", "--type {name}"]
    required: [--patch|--patch-file]
    args: {file: {path: true}}
    examples: {hold: ['kubectl patch deploy web -p ''{"spec": {"paused": true}}''']}
  - name: kubectl-cordon
    description: Stop or resume scheduling on nodes.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl {cordon} {resource} {resources}...
    args: {cordon: {one_of: [cordon, uncordon]}}
    examples: {hold: [kubectl cordon worker-1]}
  - name: kubectl-drain
    description: Evict the pods of a node.
    capability: kubectl.write
    consequence: irreversible
    command: kubectl drain {resource}
    options: [--ignore-daemonsets, --delete-emptydir-data, --force, "--grace-period {n}", "--timeout {duration}"]
    examples: {hold: [kubectl drain worker-1 --ignore-daemonsets]}
  - name: kubectl-delete
    description: Delete objects.
    capability: kubectl.write
    consequence: recoverable
    command: kubectl delete {resource} {resources}...
    option_sets: [delete]
    options: ["-l|--selector {value}", "--field-selector {value}"]
    examples: {hold: [kubectl delete pod web-0]}
  - name: kubectl-delete-data
    description: Delete objects that hold data or other objects.
    capability: kubectl.write
    consequence: irreversible
    command: kubectl delete {resources}... {holder} {resources}...
    args:
      holder:
        pattern: '(?i)([\w.,-]*,)?(all|ns|namespaces?|no|nodes?|pvc?|persistentvolume(claim)?s?|crds?|customresourcedefinitions?|secrets?|sts|statefulsets?)([.,/]\S*)?'
        description: a type such as namespace, node, pvc, crd, secret or statefulset
    option_sets: [delete]
    options: ["-l|--selector {value}", "--field-selector {value}"]
    examples: {hold: [kubectl delete Namespace staging, "kubectl delete pods,pvc -l app=db"]}
  - name: kubectl-delete-many
    description: Delete all objects of a type, or whatever manifests name.
    capability: kubectl.write
    consequence: irreversible
    command: kubectl delete {resources}...
    option_sets: [select, delete]
    options: [--all, "-f|--filename {manifest}", -R|--recursive]
    required: [--all|--all-namespaces|--filename]
    stdin: true
    examples: {hold: [kubectl delete pods --all, kubectl delete -f web.yaml]}

# These also cover the operator's own rules and allowlist entries.
floors:
  - name: kubectl-floor-delete-data
    match: kubectl delete namespace|namespaces|ns|node|nodes|pv|pvc|persistentvolume*|crd|crds|customresourcedefinition*
    at_least: irreversible
  - {name: kubectl-floor-delete-many, match: kubectl delete --all*|-A, at_least: irreversible}
  - {name: kubectl-floor-force, match: kubectl delete|apply|replace --force|--prune, at_least: irreversible}
  - {name: kubectl-floor-drain, match: kubectl drain, at_least: irreversible}
  - {name: kubectl-floor-exec, match: kubectl exec|debug|run --, at_least: recoverable}
