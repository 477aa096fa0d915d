{{- if .Values.shared }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: roundtrip-view
  labels:
    app.kubernetes.io/name: roundtrip
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [roundtrip.dev]
    resources: [gitsyncs]
    verbs: [get, list, watch]
---
# Only the controller writes a status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: roundtrip-edit
  labels:
    app.kubernetes.io/name: roundtrip
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [roundtrip.dev]
    resources: [gitsyncs]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
