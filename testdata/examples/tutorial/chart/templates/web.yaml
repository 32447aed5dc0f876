apiVersion: v1
kind: Secret
metadata:
  name: web
stringData:
  password: {{ quote .Values.password }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: main
          image: {{ .Values.image }}
