{{/* Of this shard's Deployment and Service. */}}
{{- define "roundtrip.name" -}}
roundtrip{{ with .Values.shard }}-{{ . }}{{ end }}
{{- end }}

{{- define "roundtrip.selector" -}}
{app.kubernetes.io/name: roundtrip, app.kubernetes.io/instance: {{ include "roundtrip.name" . }}}
{{- end }}

{{- define "roundtrip.subjects" -}}
[{kind: ServiceAccount, name: roundtrip, namespace: {{ quote .Release.Namespace }}}]
{{- end }}

{{/* The kubelet reads $(NAME) in an argument as a variable, and $$ as $. */}}
{{- define "roundtrip.literal" -}}
{{ replace "$" "$$" . | toJson }}
{{- end }}
