apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web}
spec:
  minReadySeconds: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
# wait 14
