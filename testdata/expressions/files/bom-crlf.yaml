apiVersion: v1
kind: ConfigMap
metadata:
  name: café
data:
  text: |
    one
    two
