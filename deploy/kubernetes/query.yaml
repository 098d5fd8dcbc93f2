apiVersion: apps/v1
kind: Deployment
metadata:
  name: query
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: query}
  template:
    metadata:
      labels: {app.kubernetes.io/component: query}
    spec:
      containers:
        - name: brainseek
          args: [serve, query]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 10, timeoutSeconds: 10}
---
apiVersion: v1
kind: Service
metadata:
  name: query
spec:
  selector: {app.kubernetes.io/component: query}
  ports: [{name: http, port: 8750}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: query
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: query}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
