apiVersion: apps/v1
kind: Deployment
metadata:
  name: model
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model}
    spec:
      containers:
        - name: brainseek
          args: [serve, model]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}
