# An agent with the guard as its sidecar. docs/deploy.md makes the two Secrets. Replace both images.
apiVersion: v1
kind: ConfigMap
metadata:
  name: guard-config
data:
  guard.yaml: |
    signing_key: /run/guard/keys/guard.key
    state_dir: /var/lib/genesisguard/state
    socket: /run/genesisguard/guard.sock
    operators: {operator: [/run/guard/keys/operator.pub]}
    token_issuers: {operator: [/run/guard/keys/operator.pub]}
    agents: {coder: {keys: [/run/guard/keys/coder.pub]}}
    # Whole volumes, since each update moves their files to a new directory.
    protect: [/run/guard, /etc/genesisguard]
    workspace: /srv/work
    env:
      GIT_AUTHOR_NAME: coder
      GIT_AUTHOR_EMAIL: coder@localhost
      GIT_COMMITTER_NAME: coder
      GIT_COMMITTER_EMAIL: coder@localhost
    include: [git, files]
    # metrics_listen: ":9464"
    # secrets: {api-token: {file: /run/guard/leases/api-token}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: agent
spec:
  replicas: 2
  podManagementPolicy: Parallel
  serviceName: agent
  selector:
    matchLabels: {app.kubernetes.io/name: agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: agent}
    spec:
      automountServiceAccountToken: false
      # The agent stops first. Then the guard gives its commands 30 s.
      terminationGracePeriodSeconds: 70
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: guard
          image: registry.example/genesisguard:1
          restartPolicy: Always
          args:
            - start
            - --config=/etc/genesisguard/guard.yaml
            - --guard-sovereign=$(POD_NAME)
            - --admin-token-file=$(GENESISGUARD_ADMIN_TOKEN_FILE)
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: GENESISGUARD_SOCKET, value: /run/genesisguard/guard.sock}
            - {name: GENESISGUARD_ADMIN_TOKEN_FILE, value: /run/guard/keys/admin.token}
          # The agent starts once this has passed.
          startupProbe:
            exec: &health {command: [genesisguard, health]}
            periodSeconds: 1
            timeoutSeconds: 6
            failureThreshold: 120
          readinessProbe: {exec: *health, periodSeconds: 10, timeoutSeconds: 6}
          livenessProbe: {exec: *health, periodSeconds: 20, timeoutSeconds: 6}
          # Commands count here too.
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/genesisguard, readOnly: true}
            - {name: keys, mountPath: /run/guard/keys, readOnly: true}
            - {name: leases, mountPath: /run/guard/leases, readOnly: true}
            - {name: state, mountPath: /var/lib/genesisguard}
            - {name: socket, mountPath: /run/genesisguard}
            - {name: workspace, mountPath: /srv/work}
      containers:
        - name: agent
          image: registry.example/agent:1
          workingDir: /srv/work
          env:
            - {name: GENESISGUARD_SOCKET, value: /run/genesisguard/guard.sock}
            - {name: GENESISGUARD_IDENTITY, value: /run/identity}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: identity, mountPath: /run/identity, readOnly: true}
            - {name: socket, mountPath: /run/genesisguard, readOnly: true}
            - {name: workspace, mountPath: /srv/work}
      volumes:
        - {name: config, configMap: {name: guard-config}}
        # 288 is mode 0440.
        - {name: keys, secret: {secretName: guard-keys, defaultMode: 288}}
        - {name: leases, secret: {secretName: guard-leases, defaultMode: 288, optional: true}}
        - {name: identity, secret: {secretName: agent-identity, defaultMode: 288}}
        - {name: socket, emptyDir: {}}
        - {name: workspace, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
