# Jaeger with OpenSearch as its store. On a cluster, run several of these, and
# change 127.0.0.1 to an address that the compute nodes can reach.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:${env:JAEGER_GRPC_PORT:-4317}
      http:
        endpoint: 127.0.0.1:${env:JAEGER_HTTP_PORT:-4318}

exporters:
  jaeger_storage_exporter:
    trace_storage: traces
    retry_on_failure:
      enabled: true

extensions:
  jaeger_storage:
    backends:
      traces:
        opensearch:
          server_urls: ["${env:OPENSEARCH_URL:-http://127.0.0.1:9200}"]
          indices:
            spans: {shards: 1, replicas: 0}
            services: {shards: 1, replicas: 0}
  jaeger_query:
    enable_tracing: false
    storage:
      traces: traces
    http:
      endpoint: 127.0.0.1:${env:JAEGER_UI_PORT:-16686}
    grpc:
      endpoint: 127.0.0.1:${env:JAEGER_QUERY_PORT:-16685}
    ui:
      assets_path: "${env:JAEGER_UI_FOLDER:-}"

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    logs:
      level: error
    metrics:
      level: none
