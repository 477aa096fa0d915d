apiVersion: v2
name: roundtrip
description: A GitOps controller that commits what the cluster really holds back to Git.
version: 0.1.0
appVersion: 0.1.0
