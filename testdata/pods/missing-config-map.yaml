apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: data, configMap: {name: absent}}]
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
          volumeMounts: [{name: data, mountPath: /data}]
# wait 5
