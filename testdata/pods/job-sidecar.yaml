apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: proxy
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'exec sleep 999']
          restartPolicy: Always
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'echo no database; exit 3']
# wait 15
