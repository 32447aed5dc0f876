{{- with .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata:
  name: once
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: {{ quote . }}}
{{- end }}
