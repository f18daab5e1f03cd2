# `make test-kubernetes` gives the manifests of docs/deploy to a local kube-apiserver, and runs their
# pod under runc. $GCTRACE_KUBERNETES/bin has etcd, kube-apiserver and kubectl.

KUBERNETES_DEBS := golang-github-containers-common iproute2 openssl python3-yaml runc

.PHONY: test-kubernetes run-kubernetes

run-kubernetes:
	$(PYTEST) -p no:cacheprovider -ra tests/kernel/kubernetes $(PYTEST_ARGS)

test-kubernetes: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(IMAGE_DEBS) $(KUBERNETES_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) image $(WORKLOADS)/compiled
	@$(MAKE) $(SUBMAKE_FLAGS) run-kubernetes
