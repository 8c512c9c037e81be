{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "randend.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "randend.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` admits everyone, so an empty list gets no rule. */}}
  ingress:
    {{- range $port, $peers := dict "grpc" .Values.networkPolicy.clients "metrics" .Values.networkPolicy.scrapers }}
    {{- if $peers }}
    - ports:
        - port: {{ $port }}
        {{- if and (eq $port "grpc") ($.Values.http).enabled }}
        - port: http
        {{- end }}
      from:
        {{- toYaml $peers | nindent 8 }}
    {{- end }}
    {{- end }}
    {{- with .Values.networkPolicy.extraIngress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
