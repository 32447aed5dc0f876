apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: once, emptyDir: {}}]
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'test -e /once/ran || { touch /once/ran; exit 3; }; trap exit TERM; sleep 999 & wait']
          volumeMounts: [{name: once, mountPath: /once}]
# wait 12
