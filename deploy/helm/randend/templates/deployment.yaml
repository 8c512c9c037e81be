{{- $keySecrets := include "randend.keySecrets" . | fromJsonArray -}}
{{- $memoryLimit := ((.Values.resources).limits).memory -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "randend.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  minReadySeconds: {{ .Values.minReadySeconds }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "randend.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "randend.labels" . | fromYaml | merge (dict) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.shutdown.delaySeconds .Values.shutdown.timeoutSeconds 5 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: randend
          image: {{ include "randend.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --listen={{ .Values.bindAddress }}:7310
            {{- if (.Values.http).enabled }}
            - --listen_http={{ .Values.bindAddress }}:7312
            {{- end }}
            - --metrics={{ .Values.bindAddress }}:7311
            - --keys=/etc/randend/keys
            {{- if .Values.callers }}
            - --callers=/etc/randend/callers/callers.json
            {{- end }}
            {{- if $memoryLimit }}
            - --memory=$(MEMORY_LIMIT)
            {{- end }}
            - --log_format={{ .Values.logFormat }}
            - --sessions={{ .Values.sessions }}
            {{- with .Values.workers }}
            - --workers={{ . }}
            {{- end }}
            - --shutdown_delay={{ int .Values.shutdown.delaySeconds }}s
            - --shutdown_timeout={{ int .Values.shutdown.timeoutSeconds }}s
            {{- with .Values.maxConnectionAgeSeconds }}
            - --max_connection_age={{ int . }}s
            {{- end }}
            {{- if .Values.tls.enabled }}
            - --tls_cert=/etc/randend/tls/tls.crt
            - --tls_key=/etc/randend/tls/tls.key
            {{- end }}
            {{- if .Values.allowUnauthenticated }}
            - --allow_unauthenticated
            {{- else }}
            - --tls_client_ca=/etc/randend/tls/ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if $memoryLimit }}
          env:
            - name: MEMORY_LIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
          {{- end }}
          ports:
            - name: grpc
              containerPort: 7310
            - name: metrics
              containerPort: 7311
            {{- if (.Values.http).enabled }}
            - name: http
              containerPort: 7312
            {{- end }}
          # The kubelet has no client certificate, so the probes use the metrics port.
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Whole directories: a subPath mount never sees an update.
          volumeMounts:
            {{- if .Values.callers }}
            - {name: callers, mountPath: /etc/randend/callers, readOnly: true}
            {{- range $index, $secret := $keySecrets }}
            - {name: keys-{{ $index }}, mountPath: /etc/randend/keys/{{ $secret }}, readOnly: true}
            {{- end }}
            {{- else }}
            - {name: keys, mountPath: /etc/randend/keys, readOnly: true}
            {{- end }}
            {{- if .Values.tls.enabled }}
            - {name: tls, mountPath: /etc/randend/tls, readOnly: true}
            {{- end }}
      # Mode 292 is 0444. No other container mounts these, and 0440 would take a fixed fsGroup.
      volumes:
        {{- if .Values.callers }}
        - name: callers
          configMap:
            name: {{ include "randend.fullname" . }}-callers
            defaultMode: 292
        {{- /*
        In one shared volume, each Secret's entries would have to be listed by name. The Secrets
        are optional, so that one team's missing Secret doesn't keep the pods from starting.
        */}}
        {{- range $index, $secret := $keySecrets }}
        - name: keys-{{ $index }}
          projected:
            defaultMode: 292
            sources:
              - secret: {name: {{ quote $secret }}, optional: true}
        {{- end }}
        {{- else }}
        - name: keys
          secret:
            secretName: {{ .Values.existingSecret | quote }}
            defaultMode: 292
        {{- end }}
        {{- if .Values.tls.enabled }}
        - name: tls
          projected:
            defaultMode: 292
            sources:
              - secret:
                  name: {{ include "randend.tlsSecret" . | quote }}
                  items:
                    - {key: tls.crt, path: tls.crt}
                    - {key: tls.key, path: tls.key}
              {{- if not .Values.allowUnauthenticated }}
              {{- with .Values.tls }}
              - {{ if .clientCASecret }}secret{{ else }}configMap{{ end }}:
                  name: {{ .clientCASecret | default .clientCAConfigMap | quote }}
                  items:
                    - {key: {{ quote .clientCAKey }}, path: ca.crt}
              {{- end }}
              {{- end }}
        {{- end }}
      {{- range $field := list "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
