apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  backoffLimit: 1
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          image: 127.0.0.1:5000/busybox:1
          command: [sh, -c, 'echo no database; exit 3']
# wait 12
