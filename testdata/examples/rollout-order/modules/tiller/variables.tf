variable "namespace" {
  description = "The namespace that the server runs in and manages."
  type        = string
}

variable "image" {
  description = "On the sandbox cluster, the default turns ready after three seconds."
  type        = string
  default     = "sandbox.hullform.dev/slow:3"
}
