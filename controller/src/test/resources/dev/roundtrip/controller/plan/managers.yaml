Roundtrip: {role: SELF, names: [roundtrip]}
nobody: {role: NOBODY, names: [unknown, before-first-apply]}
people:
  role: MANUAL
  names: [kubectl, kubectl-edit, k9s, oc, curl, Mozilla, node-fetch, Lens, dashboard, headlamp, argocd-server, console-eu,
    'Headlamp 0.39.0 (linux', GoogleCloudConsole, k9s.exe, oc.exe, kubectl.exe, kubectl1.34, kubectl.1.34.exe, oc-4.15, k9s_linux_amd64,
    portainer, PostmanRuntime, Wget, Terraform, Freelens, kapp-darwin-arm64]
people with a manifest:
  role: MANUAL
  declarer: true
  names: [helm, helm3, helm.exe, kubectl-client-side-apply, HashiCorp, terraform-provider-helm_v2.13.0_x5,
    terraform-provider-helm_v3.0.2_x5.exe, pulumi-kubernetes-31df3088, pulumi-resource-kubernetes]
kubectl with a manifest: {role: MANUAL, declarer: true, applies: true, names: [kubectl]}
other deployers:
  role: DEPLOYER
  declarer: true
  names: [kustomize-controller, helm-controller, argocd-controller, argocd-application-controller, argocd, fleetagent, configsync.gke.io]
everyone else:
  role: OPERATOR
  applies: true
  names: [manager, kube-controller-manager, kubectlx, ocean, helm-operator, console, helm-3-operator, oc-3scale, dashboard-operator,
    terraform-operator, pulumi-operator, k9s2operator, portainer-agent, kapp-controller, argocd-image-updater, rancher, agent, OpenAPI-Generator]
