{{- if .Values.heartbeatReaders }}
{{- $name := include "roundtrip.name" . }}
# Lets a tenant's commands tell whether this shard's controller runs. The Lease holds a random ID and a time.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}.heartbeat
  namespace: {{ quote .Release.Namespace }}
  labels: {app.kubernetes.io/name: roundtrip}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}.heartbeat]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}.heartbeat
  namespace: {{ quote .Release.Namespace }}
  labels: {app.kubernetes.io/name: roundtrip}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}.heartbeat}
subjects:
  {{- range .Values.heartbeatReaders }}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ toJson . }}}
  {{- end }}
{{- end }}
