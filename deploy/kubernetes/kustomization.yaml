# kubectl create secret generic kafseek --from-literal=token="$(openssl rand -hex 24)"
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
images:
  - name: kafseek
    newName: kafseek # where you pushed the image
    newTag: dev
