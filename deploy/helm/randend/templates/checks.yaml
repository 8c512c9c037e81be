{{- /* What values.schema.json can't say, or can't say clearly. This file renders nothing. */ -}}
{{- with .Values }}

{{- if not .existingSecret }}
{{- fail "existingSecret is required: the chart never makes a key. Run `randen keygen -o current` and `kubectl create secret generic randend-keys --from-file=current`, then set existingSecret=randend-keys" }}
{{- end }}

{{- if not (or .tls.enabled .allowUnauthenticated) }}
{{- fail "tls.enabled=false lets anyone who reaches the port use the keys. If that is meant, set allowUnauthenticated=true" }}
{{- end }}

{{- if and .allowUnauthenticated .tls.clientCASecret }}
{{- fail "tls.clientCASecret has no effect with allowUnauthenticated=true: set only one of them" }}
{{- end }}

{{- if and .tls.enabled (has .existingSecret (list (include "randend.tlsSecret" $) .tls.clientCASecret)) }}
{{- fail "existingSecret can't also hold certificates: randend reads each of its entries as a key" }}
{{- end }}

{{- if .autoscaling.enabled }}
{{- if gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas) }}
{{- fail (printf "autoscaling.minReplicas (%v) is above autoscaling.maxReplicas (%v)" .autoscaling.minReplicas .autoscaling.maxReplicas) }}
{{- end }}
{{- if not ((.resources).requests).cpu }}
{{- fail "autoscaling needs resources.requests.cpu: its target is a share of that" }}
{{- end }}
{{- end }}

{{- range $label, $_ := include "randend.labels" $ | fromYaml }}
{{- if hasKey $.Values.podLabels $label }}
{{- fail (printf "podLabels can't set %s: the chart does" $label) }}
{{- end }}
{{- end }}

{{- end }}
