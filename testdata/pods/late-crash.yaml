apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'touch /tmp/up; httpd -p 80 -h /tmp; sleep 6; exit 3']
          readinessProbe: {httpGet: {path: /up, port: 80}, periodSeconds: 1}
# wait 45
