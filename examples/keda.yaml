# Scales the Deployment `pods` to the fleet's demand. First store a key with `metrics:read`:
#   kubectl create secret generic anteroom --from-literal=metrics-key=ok_…
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: anteroom
spec:
  secretTargetRef:
    - parameter: token
      name: anteroom
      key: metrics-key
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pods
spec:
  scaleTargetRef:
    name: pods
  minReplicaCount: 0
  maxReplicaCount: 20
  pollingInterval: 10
  triggers:
    - type: metrics-api
      metadata:
        url: http://anteroom.default.svc:3000/api/v1/admin/fleets/FLEET_ID
        valueLocation: stats.demand
        # The seats of one pod: replicas = ceil(demand / targetValue).
        targetValue: '4'
        authMode: bearer
      authenticationRef:
        name: anteroom
