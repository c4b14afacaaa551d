apiVersion: v1
kind: Service
metadata:
  name: kafseek
  labels:
    app.kubernetes.io/name: kafseek
spec:
  selector:
    app.kubernetes.io/name: kafseek
  ports:
    - name: http
      port: 80
      targetPort: http
