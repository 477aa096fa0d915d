an ordinary object: {apiVersion: v1, kind: ConfigMap}
a Rollout: {apiVersion: argoproj.io/v1alpha1, kind: Rollout}
a Namespace: {apiVersion: v1, kind: Namespace, survives: &both [DROPPED, TEARDOWN]}
a claim: {apiVersion: v1, kind: PersistentVolumeClaim, survives: *both}
a CRD: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, survives: *both}
one of Flux's kinds: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, survives: *both}
one of Argo CD's kinds: {apiVersion: argoproj.io/v1alpha1, kind: Application, survives: *both}
a Namespace marked to go: {apiVersion: v1, kind: Namespace, metadata: {annotations: {roundtrip.dev/prune: 'true'}}}
marked to stay: {apiVersion: v1, kind: Pod, metadata: {annotations: {roundtrip.dev/prune: 'false'}}, survives: *both}
Flux's label: {apiVersion: v1, kind: Pod, metadata: {labels: {kustomize.toolkit.fluxcd.io/prune: Disabled}}, survives: *both}
Helm's marker outweighs leave to go:
  {apiVersion: v1, kind: Pod, metadata: {annotations: {helm.sh/resource-policy: keep, roundtrip.dev/prune: 'true'}}, survives: *both}
Argo CD's Prune:
  {apiVersion: v1, kind: Pod, metadata: {annotations: {argocd.argoproj.io/sync-options: 'Replace=true, Prune=confirm'}}, survives: [DROPPED]}
Argo CD's Delete:
  {apiVersion: v1, kind: Pod, metadata: {annotations: {argocd.argoproj.io/sync-options: Delete=false}}, survives: [TEARDOWN]}
