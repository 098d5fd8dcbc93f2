apiVersion: 1
providers:
  - name: BrainSeek
    type: file
    options: {path: /etc/grafana/dashboards}
