Roundtrip: {role: SELF, names: [roundtrip]}
nobody: {role: NOBODY, names: [unknown, before-first-apply]}
people:
  role: MANUAL
  names: [kubectl, kubectl-edit, k9s, oc, curl, Mozilla, node-fetch, Lens, dashboard, headlamp, rancher, argocd-server, console-eu]
people with a manifest: {role: MANUAL, declarer: true, names: [helm, kubectl-client-side-apply]}
kubectl with a manifest: {role: MANUAL, declarer: true, applies: true, names: [kubectl]}
other deployers:
  role: DEPLOYER
  declarer: true
  names: [kustomize-controller, helm-controller, argocd-controller, argocd-application-controller, argocd]
everyone else: {role: OPERATOR, applies: true, names: [manager, kube-controller-manager, kubectlx, ocean, helm-operator, console]}
