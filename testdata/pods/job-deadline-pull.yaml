apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  activeDeadlineSeconds: 8
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: 127.0.0.1:5000/absent:1
# wait 15
