# Has Prometheus Operator scrape the pods of daemonset.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: gctrace
  namespace: gctrace
  labels:
    app.kubernetes.io/name: gctrace
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gctrace
  podMetricsEndpoints:
    - port: metrics
      interval: 30s
      # namespace, pod and container name what is traced, and never gctrace's own pod.
      honorLabels: true
      relabelings:
        - action: labeldrop
          regex: namespace|pod|container
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: node
