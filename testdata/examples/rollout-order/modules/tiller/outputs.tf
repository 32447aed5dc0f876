output "deployment_name" {
  value = kubernetes_deployment_v1.this.metadata[0].name
}

output "address" {
  value = "${kubernetes_service_v1.this.metadata[0].name}.${var.namespace}:${local.port}"
}
