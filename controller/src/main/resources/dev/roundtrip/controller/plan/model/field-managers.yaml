# Who is behind a field manager's name. docs/ownership.md is generated from this file.
#
# A client that sends no name gets its User-Agent up to the first slash (kubernetes/apiserver,
# pkg/endpoints/handlers/create.go), and Go clients send their executable's name there. So each name also stands for
# itself with a version, a platform or .exe after it. A * at the end stands for anything. The first match counts.
#
# role        person: undone. deployer: not fought. either: kept until Git has a new value. Any other name is an operator.
# declares    Its fields came from a manifest, so adoption removes those that Git lacks: always, or only if it applies.
# operatorOf  Objects, as Kind/name, on which it acts as an operator.
# source      Where the name is set, as repository and path. "Unconfirmed" means that the tool's own source was not seen.
managers:
  - {tool: kubectl apply, role: person, declares: always, names: [kubectl-client-side-apply, kubectl-last-applied],
     source: kubernetes/kubectl pkg/cmd/apply/apply.go}
  - {tool: kubectl apply --server-side, role: person, declares: applying, names: [kubectl],
     source: kubernetes/kubectl pkg/cmd/apply/apply.go}
  - {tool: kubectl's other commands and its plugins, role: person, names: [kubectl-*],
     source: kubernetes/kubectl pkg/cmd/edit/edit.go}
  - {tool: OpenShift's client, role: person, names: [oc],
     source: "Unconfirmed: the executable's name"}
  - {tool: k9s, role: person, names: [k9s],
     source: derailed/k9s .goreleaser.yml}
  - {tool: Lens, role: person, names: [Lens, OpenLens, node-fetch],
     source: "Unconfirmed: Lens is closed, and its older versions sent node-fetch's User-Agent"}
  - {tool: Freelens, role: person, names: [Freelens],
     source: freelensapp/freelens packages/core/src/common/k8s-api/create-kube-json-api.injectable.ts}
  - {tool: Headlamp, role: person, names: [Headlamp, headlamp, headlamp-server],
     source: "kubernetes-sigs/headlamp backend/pkg/kubeconfig/kubeconfig.go. Unconfirmed: the lower-case names of older versions"}
  - {tool: Kubernetes Dashboard, role: person, names: [dashboard],
     source: kubernetes/dashboard modules/common/client/types.go}
  - {tool: Google Cloud's console, role: person, names: [GoogleCloudConsole],
     source: "Unconfirmed: it is closed, but published objects have the name in their managedFields"}
  - {tool: Portainer, role: person, names: [portainer],
     source: portainer/portainer build/linux/Dockerfile}
  - {tool: Browsers and the consoles that pass their requests on, role: person, names: [Mozilla],
     source: "Unconfirmed: every browser's User-Agent starts with it"}
  - {tool: Postman, role: person, names: [PostmanRuntime],
     source: postmanlabs/postman-runtime lib/requester/core.js}
  - {tool: Other HTTP clients, role: person, names: [curl, Wget, HTTPie, insomnia],
     source: "Unconfirmed: their default User-Agents"}
  - {tool: Argo CD's web page, role: person, names: [argocd-server], operatorOf: [Secret/argocd-secret],
     source: argoproj/argo-cd common/common.go and util/settings/settings.go}
  - {tool: Helm, role: person, declares: always, names: [helm],
     source: helm/helm cmd/helm/helm.go}
  - {tool: Terraform's Helm provider, role: person, declares: always, names: [terraform-provider-helm],
     source: hashicorp/terraform-provider-helm .github/workflows/build.yml}
  - {tool: Terraform's typed resources, role: person, declares: always, names: [HashiCorp],
     source: hashicorp/terraform-provider-kubernetes kubernetes/provider.go}
  # kubernetes_labels and kubernetes_annotations use this name for single fields of objects that others deploy.
  - {tool: Terraform's other resources, role: person, names: [Terraform],
     source: hashicorp/terraform-provider-kubernetes manifest/provider/plan.go}
  - {tool: Terraform's providers for manifests, role: person, declares: always,
     names: [terraform-provider-kubectl, terraform-provider-kustomization],
     source: "Unconfirmed: the executables' names"}
  - {tool: Pulumi, role: person, declares: always, names: [pulumi-resource-kubernetes, pulumi-kubernetes, pulumi-kubernetes-*],
     source: pulumi/pulumi-kubernetes provider/pkg/await/await.go}
  - {tool: kapp, role: person, names: [kapp],
     source: carvel-dev/kapp hack/build-binaries.sh}
  - {tool: Roundtrip's commands, role: person, names: [roundtrip-cli, roundtrip-hold],
     source: This repository}

  - {tool: Flux, role: deployer, declares: always, names: [kustomize-controller, helm-controller],
     source: fluxcd/kustomize-controller main.go and fluxcd/helm-controller main.go}
  - {tool: Argo CD, role: deployer, declares: always, names: [argocd-controller, argocd-application-controller, argocd],
     source: argoproj/argo-cd common/common.go}
  - {tool: Fleet, role: deployer, declares: always, names: [fleetagent],
     source: rancher/fleet package/Dockerfile.agent}
  - {tool: Config Sync, role: deployer, declares: always, names: [configsync.gke.io],
     source: GoogleContainerTools/kpt-config-sync pkg/api/configsync/register.go}

  # Each of the two runs controllers, which write *cattle.io/* metadata, and also passes on edits from Rancher's web page.
  - {tool: Rancher, role: either, names: [rancher, agent],
     source: rancher/rancher package/Dockerfile}
  - {tool: The Python client and Ansible, role: either, names: [OpenAPI-Generator, Swagger-Codegen],
     source: "kubernetes-client/python kubernetes/client/api_client.py. Unconfirmed: Swagger-Codegen, of older versions"}
  - {tool: The Java client, role: either, names: [Kubernetes Java Client],
     source: kubernetes-client/java kubernetes/src/main/java/io/kubernetes/client/openapi/ApiClient.java}
  - {tool: The JavaScript client, role: either, names: [kubernetes-client-javascript],
     source: kubernetes-client/javascript src/config.ts}
  - {tool: Other client libraries, role: either,
     names: [fabric8-kubernetes-client, fabric8, okhttp, Go-http-client, Java-http-client, python-requests, python-httpx,
             Python-urllib, axios, undici, node],
     source: "Unconfirmed: their default User-Agents"}

# Labels and annotations by which a deployer recognises its objects. With "of", only when that tool wrote them.
bookkeeping:
  - {keys: [argocd.argoproj.io/tracking-id, argocd.argoproj.io/installation-id], source: argoproj/argo-cd common/common.go}
  - {keys: [app.kubernetes.io/instance, argocd.argoproj.io/instance], of: Argo CD,
     source: "argoproj/argo-cd common/common.go. Unconfirmed: the second, which its Helm chart configures"}
  - {keys: [kustomize.toolkit.fluxcd.io/name, kustomize.toolkit.fluxcd.io/namespace], source: fluxcd/pkg ssa/manager.go}
  - {keys: [helm.toolkit.fluxcd.io/name, helm.toolkit.fluxcd.io/namespace],
     source: fluxcd/helm-controller internal/postrender/common_renderer.go}
  - {keys: [meta.helm.sh/*, app.kubernetes.io/managed-by], source: helm/helm pkg/action/validate.go}
  - {keys: [objectset.rio.cattle.io/*], source: rancher/fleet internal/cmd/agent/deployer/desiredset/desiredset_apply.go}
  - {keys: [pulumi.com/autonamed], source: pulumi/pulumi-kubernetes provider/pkg/metadata/annotations.go}
  - {keys: [configmanagement.gke.io/*, configsync.gke.io/*], source: GoogleContainerTools/kpt-config-sync pkg/metadata/annotations.go}
  - {keys: [config.k8s.io/owning-inventory, applyset.kubernetes.io/part-of], source: "Unconfirmed: of kpt and of kubectl apply --prune"}
