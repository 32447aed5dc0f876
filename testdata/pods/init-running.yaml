apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers:
        - name: wait
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'trap exit TERM; sleep 999 & wait']
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
# wait 8
