# What the pods of the three services have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: each
spec:
  template:
    metadata:
      # The scrape job must send BRAINSEEK_METRICS_KEY as its bearer token.
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8750"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      shareProcessNamespace: true # the pause container then reaps orphans
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: brainseek
          image: brainseek
          ports: [{name: http, containerPort: 8750}]
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: brainseek}}]
          env:
            - {name: BRAINSEEK_REDIS_URL, value: "redis://:$(VALKEY_PASSWORD)@valkey:6379"}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, failureThreshold: 120}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 10}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: data, mountPath: /data}, {name: tmp, mountPath: /tmp}]
      volumes: [{name: data, emptyDir: {}}, {name: tmp, emptyDir: {}}]
