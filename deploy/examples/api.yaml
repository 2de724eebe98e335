# Reading an API with a token that the agent never sees. Copy this beside guard.yaml, correct it, and add there:
#
#   include: [./api.yaml]
#   secrets:
#     api-token: {file: secrets/api-token, redact: ['Bearer ([^"]+)']}
#
# The secret is a configuration file for curl, of one line:
#
#   header = "Authorization: Bearer TOKEN"
#
# A guard that runs as root also needs `run_as` here.
rules:
  - name: api-get
    capability: api.read
    consequence: reversible
    command: /opt/tools/api-get {url}
    args:
      url: {pattern: 'https://api\.example\.com/[\w/.?=&%-]*', description: a URL of the API}
    sandbox: {network: ["api.example.com:443"], exec: [curl]}
    lease: [{secret: api-token, file_env: API_CURLRC}]
    examples:
      allow: [/opt/tools/api-get https://api.example.com/v1/status]
      refuse: [/opt/tools/api-get https://example.org/]
