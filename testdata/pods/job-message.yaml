apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'echo old schema > /dev/termination-log; exit 1']
# wait 10
