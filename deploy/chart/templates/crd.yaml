{{- /* Not in crds/, which Helm never upgrades. It outlives the release, since deleting it deletes every GitSync. */}}
{{- if .Values.shared }}
{{- $crd := .Files.Get "files/crd.yaml" | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{ toYaml $crd }}
{{- end }}
