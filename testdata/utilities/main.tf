# terraform.tfstate beside this file is what Terraform 1.15.5 made of it. Its keys protect nothing.

resource "random_password" "this" {
  length           = 24
  number           = false
  min_special      = 3
  override_special = "#"
}

resource "random_string" "this" {
  count   = 2
  length  = 8
  upper   = false
  special = false
}

resource "random_id" "this" {
  for_each    = toset(["a"])
  byte_length = 4
  prefix      = "p-"
  keepers     = { key = each.key }
}

resource "random_integer" "this" {
  min = 5
  max = 9
}

resource "random_uuid" "this" {}

resource "random_pet" "this" {
  length = 3
  prefix = "my"
}

resource "random_bytes" "this" {
  length = 6
}

resource "time_static" "this" {}

resource "time_sleep" "this" {
  create_duration = "10ms"
}

resource "null_resource" "this" {
  triggers = { id = random_uuid.this.id }
}

resource "terraform_data" "this" {
  input = { sizes = [1, 2] }
}

resource "tls_private_key" "this" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "this" {
  private_key_pem       = tls_private_key.this.private_key_pem
  validity_period_hours = 876000
  allowed_uses          = ["server_auth"]
  subject {
    common_name = "shop"
  }
}

output "all" {
  sensitive = true
  value = {
    password    = random_password.this.result
    strings     = random_string.this[*].result
    id          = [random_id.this["a"].hex, random_id.this["a"].b64_url, random_id.this["a"].dec]
    integer     = random_integer.this.result
    uuid        = random_uuid.this.result
    pet         = random_pet.this.id
    bytes       = [random_bytes.this.hex, random_bytes.this.base64]
    times       = [time_static.this.rfc3339, time_static.this.unix, time_sleep.this.id]
    null        = null_resource.this.id
    data        = terraform_data.this.output
    fingerprint = tls_private_key.this.public_key_fingerprint_sha256
    certificate = tls_self_signed_cert.this.cert_pem
  }
}
