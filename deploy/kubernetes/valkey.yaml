# It keeps nothing on disk: the catalog and the object store are the truth.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: valkey
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: valkey}
  template:
    metadata:
      labels: {app.kubernetes.io/component: valkey}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:9-alpine
          args: [valkey-server, --save, "", --maxmemory-policy, noeviction, --requirepass, $(VALKEY_PASSWORD)]
          env:
            - name: VALKEY_PASSWORD
              valueFrom: {secretKeyRef: {name: brainseek, key: VALKEY_PASSWORD}}
          readinessProbe: {tcpSocket: {port: 6379}}
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: valkey
spec:
  selector: {app.kubernetes.io/component: valkey}
  ports: [{name: valkey, port: 6379}]
