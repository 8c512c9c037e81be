apiVersion: v1
kind: Service
metadata:
  {{- include "randend.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "randend.selector" . | nindent 4 }}
  ports:
    # A mesh reads the name. It must not take our TLS for plain gRPC.
    - name: {{ .Values.tls.enabled | ternary "tls" "grpc" }}
      port: {{ .Values.service.port }}
      targetPort: grpc
    {{- if (.Values.http).enabled }}
    - name: {{ .Values.tls.enabled | ternary "https" "http" }}
      port: 7312
      targetPort: http
    {{- end }}
---
# One address for each replica: for clients that balance each call, and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "randend.fullname" . }}-headless
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "randend.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  selector:
    {{- include "randend.selector" . | nindent 4 }}
  ports:
    - name: {{ .Values.tls.enabled | ternary "tls" "grpc" }}
      port: 7310
      targetPort: grpc
    {{- if (.Values.http).enabled }}
    - name: {{ .Values.tls.enabled | ternary "https" "http" }}
      port: 7312
      targetPort: http
    {{- end }}
    - name: metrics
      port: 7311
      targetPort: metrics
