global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# Docker's DNS gives one address for each replica.
scrape_configs:
  - job_name: brainseek-query
    authorization: &metrics-key {credentials_file: /run/secrets/metrics-key}
    dns_sd_configs: [{names: [query], type: A, port: 8750}]
  - job_name: brainseek-ingest
    authorization: *metrics-key
    dns_sd_configs: [{names: [ingest], type: A, port: 8750}]
  - job_name: brainseek-model
    authorization: *metrics-key
    dns_sd_configs: [{names: [model], type: A, port: 8750}]
