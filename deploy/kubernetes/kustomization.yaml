# PostgreSQL and the S3 store are the cluster's own. docs/operating.md lists the secret that must exist first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: brainseek

resources: [query.yaml, ingest.yaml, model.yaml, valkey.yaml]

patches:
  - path: service-pod.yaml
    target: {kind: Deployment, name: query|ingest|model}

labels:
  - pairs: {app.kubernetes.io/name: brainseek}
    includeSelectors: true

images:
  - name: brainseek
    newName: registry.example.org/brainseek
    newTag: "0.1.0"

configMapGenerator:
  - name: settings
    literals:
      - BRAINSEEK_OBJECTS_URL=s3://brainseek
      - BRAINSEEK_S3_ENDPOINT=https://s3.example.org
      - BRAINSEEK_ALLOWED_SOURCES=
      - BRAINSEEK_WORKERS=2
      - BRAINSEEK_WORKER_MEMORY=8GiB
