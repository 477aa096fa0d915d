# The kinds of other projects, in the form of objects.yaml.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
rows:
- want: Progressing - its controller has not seen the latest change
- want: Progressing - its controller has not seen the latest change
  metadata: {generation: 3}
  status: {observedGeneration: "2", phase: Degraded}
- want: Healthy
  metadata: {generation: 3}
  status: {observedGeneration: "3", phase: Healthy}
- want: Healthy
  metadata: {generation: 3}
  status: {observedGeneration: 5d8f7c, phase: Healthy}
- want: Progressing - more replicas need to be updated
  status: {phase: Progressing, message: more replicas need to be updated}
- want: "Progressing - paused: CanaryPauseStep"
  status: {phase: Paused, message: CanaryPauseStep}
- want: "Degraded - RolloutAborted: the analysis failed"
  status: {phase: Degraded, message: "RolloutAborted: the analysis failed"}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
rows:
- want: Progressing - not started
- want: Progressing - not finished
  status: {phase: Running}
- want: Healthy
  status: {phase: Succeeded}
- want: Degraded - child 'migrate' failed
  status: {phase: Failed, message: child 'migrate' failed}
- want: Degraded - failed
  status: {phase: Error}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
rows:
- want: Healthy
---
apiVersion: rds.aws.m.upbound.io/v1beta1
kind: Instance
rows:
- want: Progressing - no Ready condition yet
  spec: {forProvider: {}}
- want: Progressing - no Ready condition yet
  spec: {providerConfigRef: {name: default}, managementPolicies: ["*"]}
- want: Progressing - Creating
  spec: {forProvider: {}}
  status: {conditions: [{type: Synced, status: "True"}, {type: Ready, status: "False", reason: Creating}]}
- want: Progressing - no Synced condition yet
  spec: {forProvider: {}}
  status: {conditions: [{type: Ready, status: "True"}]}
- want: Healthy
  metadata: {generation: 2}
  spec: {forProvider: {}}
  status: {conditions: [{type: Synced, status: "True"}, {type: Ready, status: "True"}]}
- want: Progressing - its controller has not seen the latest change
  metadata: {generation: 2}
  spec: {forProvider: {}}
  status: {conditions: [{type: Synced, status: "True", observedGeneration: 1}, {type: Ready, status: "True"}]}
- want: "Degraded - update failed: access denied"
  spec: {forProvider: {}}
  status:
    conditions:
    - {type: Ready, status: "True"}
    - {type: Synced, status: "False", reason: ReconcileError, message: "update failed: access denied"}
- want: "Progressing - cannot resolve references: not ready"
  spec: {forProvider: {}}
  status: {conditions: [{type: Synced, status: "False", message: "cannot resolve references: not ready"}]}
- want: Degraded - no quota
  spec: {forProvider: {}}
  status: {conditions: [{type: Synced, status: "True"}, {type: LastAsyncOperation, status: "False", message: no quota}]}
- want: Healthy - paused
  spec: {forProvider: {}}
  status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "False", reason: ReconcilePaused}]}
- want: Progressing - paused before it was ready
  spec: {forProvider: {}}
  status: {conditions: [{type: Synced, status: "False", reason: ReconcilePaused}]}
---
apiVersion: platform.example.org/v1
kind: Database
rows:
- want: Progressing - no Ready condition yet
  spec: {crossplane: {compositionRef: {name: postgres}}}
- want: Progressing - no Ready condition yet
  spec: {compositionUpdatePolicy: Automatic}
- want: Progressing - no Ready condition yet
  spec: {compositeDeletePolicy: Background}
- want: Degraded - no compatible Compositions found
  status: {conditions: [{type: Synced, status: "False", reason: ReconcileError, message: no compatible Compositions found}]}
- want: Healthy
  spec: {crossplane: {enabled: true}, deletionPolicy: Delete}
---
apiVersion: aws.upbound.io/v1beta1
kind: ProviderConfig
rows:
- want: Healthy
  spec: {credentials: {source: IRSA}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
rows:
- want: Healthy
  spec: {compositeTypeRef: {kind: Database}, mode: Pipeline}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
rows:
- want: Progressing - no Established condition yet
- want: Healthy
  status: {conditions: [{type: Established, status: "True"}]}
- want: Progressing - no Offered condition yet
  spec: {claimNames: {kind: Database}}
  status: {conditions: [{type: Established, status: "True"}]}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
rows:
- want: Progressing - no Installed condition yet
- want: Progressing - UnpackingPackage
  status: {conditions: [{type: Installed, status: "False", reason: UnpackingPackage}]}
- want: Progressing - its Deployment is unavailable
  status: {conditions: [{type: Installed, status: "True"}, {type: Healthy, status: "False", message: its Deployment is unavailable}]}
- want: Progressing - its controller has not seen the latest change
  metadata: {generation: 2}
  status: {conditions: [{type: Installed, status: "True", observedGeneration: 1}, {type: Healthy, status: "True"}]}
- want: Healthy
  status: {conditions: [{type: Installed, status: "True"}, {type: Healthy, status: "True"}]}
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
rows:
- want: Healthy
---
apiVersion: s3.services.k8s.aws/v1alpha1
kind: Bucket
rows:
- want: Progressing - no ACK.ResourceSynced condition yet
- want: Healthy
  status: {conditions: [{type: ACK.ResourceSynced, status: "True"}, {type: ACK.Terminal, status: "False"}]}
- want: Progressing - being created
  status: {conditions: [{type: ACK.ResourceSynced, status: "False", message: being created}]}
- want: Progressing - AccessDenied
  status: {conditions: [{type: ACK.ResourceSynced, status: Unknown}, {type: ACK.Recoverable, status: "True", message: AccessDenied}]}
- want: Progressing - the key is not synced
  status: {conditions: [{type: ACK.ReferencesResolved, status: Unknown, reason: the key is not synced}]}
- want: Degraded - InvalidBucketName
  status: {conditions: [{type: ACK.ResourceSynced, status: "True"}, {type: ACK.Terminal, status: "True", message: InvalidBucketName}]}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
rows:
- want: Healthy
