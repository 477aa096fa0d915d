apiVersion: platform.example.org/v1alpha1
kind: Database
metadata:
  name: orders
spec:
  region: eu-west-1
  storageGB: 20
