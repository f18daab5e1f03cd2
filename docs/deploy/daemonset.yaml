# gctrace on every node. kubernetes.md says why each privilege is here.
apiVersion: v1
kind: Namespace
metadata:
  name: gctrace
  labels:
    # No lower level allows the host's pids or paths.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gctrace
  namespace: gctrace
  labels:
    app.kubernetes.io/name: gctrace
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gctrace
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gctrace
    spec:
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      tolerations:
        - operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/os, operator: In, values: [linux]}
                  # Leave out a CPU that your image is not built for.
                  - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
      containers:
        - name: gctrace
          image: localhost/gctrace:0.1.0
          args:
            - serve
            # With the kubelet's cgroupfs driver it is kubepods.
            - --cgroup=kubepods.slice
            - --listen=:9747
          ports:
            - name: metrics
              containerPort: 9747
          readinessProbe:
            tcpSocket:
              port: metrics
          # No CPU limit: a new target is not traced until its symbols have been read.
          resources:
            requests:
              cpu: 20m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            # Kubernetes gives capabilities to no other user.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # From Linux 6.10 on, BPF, PERFMON and CHECKPOINT_RESTORE can take the place of
              # SYS_ADMIN. Linux 5.10 also needs SYS_RESOURCE.
              add: [SYS_ADMIN, SYS_PTRACE, DAC_READ_SEARCH]
            seccompProfile:
              type: RuntimeDefault
            # The default profile hides every process that is not under it too.
            appArmorProfile:
              type: Unconfined
          volumeMounts:
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: container-names, mountPath: /var/log/containers, readOnly: true}
            - {name: control-socket, mountPath: /run}
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        # Links whose names are all that is read. The logs that they lead to are not mounted.
        - name: container-names
          hostPath: {path: /var/log/containers, type: Directory}
        - name: control-socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
