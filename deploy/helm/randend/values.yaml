# For one team: the Secret that holds the keys. Its entry `current` is today's key, and every other
# entry is an older or a coming one. The chart never makes a key: one that changed at each render
# would change every keyed session.
existingSecret: ""

# For several teams, in place of existingSecret: who may call, and with which keys. Each entry is as
# in the callers file of docs/teams.md, but names a Secret as `keySecret` where that has `keys`.
#   - name: checkout
#     identities: ["spiffe://corp/ns/shop/sa/checkout"]
#     keySecret: checkout-keys
callers: []

# Which sessions are allowed: all, keyed or "off". A caller's own `sessions` takes its place.
sessions: all

tls:
  enabled: true
  # A Secret with tls.crt and tls.key, as cert-manager writes them. Default: FULLNAME-tls.
  existingSecret: ""
  # Required, one of the two: what holds the authorities that sign the clients' certificates. The
  # ca.crt that cert-manager writes is the root, which admits all that any intermediate signed.
  clientCASecret: ""
  clientCAConfigMap: ""
  # The entry in it.
  clientCAKey: ca.crt

# Serve callers that show no certificate. Turning TLS off takes this too.
allowUnauthenticated: false

image:
  repository: randend
  # Default: the chart's appVersion.
  tag: ""
  # sha256:..., which takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Ignored with autoscaling.
replicaCount: 3

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 10
  # Of the CPU request.
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# A Service pins each connection to one replica. Clients reconnect after this long, and so find
# new replicas. 0 means never.
maxConnectionAgeSeconds: 300

# gRPC clients look a name up at most every 30 s. A faster rollout could replace every address
# that a client of the headless Service knows.
minReadySeconds: 30

shutdown:
  # Keep serving, but unready, while the endpoint is withdrawn.
  delaySeconds: 5
  # Then give calls in progress this long.
  timeoutSeconds: 10

service:
  port: 7310
  annotations: {}

# Also serve the unary calls as JSON over HTTP, on port 7312, with the same TLS and callers.
http:
  enabled: false

# Where the pod listens. 0.0.0.0 takes IPv6 too.
bindAddress: 0.0.0.0

# Threads for costly calls, such as a million-item shuffle. 0 means one for each CPU.
workers: 0

# text or json.
logFormat: text

# More flags for randend, such as --kernel=aesni.
extraArgs: []

# The daemon sizes its pool and its cap on connections by the memory limit, 192Mi or more.
resources:
  requests:
    cpu: 500m
    memory: 192Mi
  limits:
    memory: 512Mi

networkPolicy:
  enabled: true
  # Who may draw, as NetworkPolicyPeers. An empty list admits nobody. Default: this namespace.
  clients:
    - podSelector: {}
  # Who may read the metrics, which show the callers' names and load. Default: any pod.
  scrapers:
    - namespaceSelector: {}
  # NetworkPolicy rules for a mesh's proxy. randend itself needs no egress and no other port.
  egress: []
  extraIngress: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
# The alerts cover every randend that Prometheus scrapes, so enable them in one release.
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Default: the scheduler's own, which spread over nodes and zones where possible.
topologySpreadConstraints: []
affinity: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
podLabels: {}

# It names no user, so the image's applies, or the one that OpenShift assigns.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

fullnameOverride: ""
