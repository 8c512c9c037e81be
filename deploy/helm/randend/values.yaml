# Required: the Secret that holds the keys. Its entry `current` is today's key, and every other
# entry is an older or a coming one. The chart never makes a key: one that changed at each render
# would change every keyed session.
existingSecret: ""

# Which sessions are allowed: all, keyed or off.
sessions: all

tls:
  enabled: true
  # A Secret with tls.crt and tls.key, as cert-manager writes them. Default: FULLNAME-tls.
  existingSecret: ""
  # A Secret whose ca.crt signs the callers' certificates. Default: the Secret above.
  clientCASecret: ""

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

# Where the pod listens. Use "[::]" in an IPv6 cluster.
bindAddress: 0.0.0.0

# Threads for costly calls, such as a million-item shuffle.
workers: 2

# More flags for randend, such as --kernel=aesni.
extraArgs: []

resources:
  requests:
    cpu: 500m
    memory: 192Mi
  limits:
    memory: 512Mi

# Both lists hold NetworkPolicyPeers, and an empty one admits nobody. All egress is denied.
networkPolicy:
  enabled: true
  # Who may draw. Default: the pods of this namespace.
  clients:
    - podSelector: {}
  # Who may read the metrics. Default: any pod.
  scrapers:
    - namespaceSelector: {}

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

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

fullnameOverride: ""
