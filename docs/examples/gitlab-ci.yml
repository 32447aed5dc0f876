# KUBECONFIG is a CI/CD variable of the type "File".
stages: [plan, apply]

variables:
  HULLFORM_STACK: shop
  TF_IN_AUTOMATION: "1"

default:
  image: rust:1
  before_script:
    - cargo install --locked --git "$HULLFORM_REPOSITORY" hullform

plan:
  stage: plan
  script:
    - hullform fmt --check --recursive
    - hullform plan --out shop.plan
  artifacts:
    paths: [shop.plan]
    access: none # it holds the variables unmasked
    expire_in: 1 day

apply:
  stage: apply
  script:
    - hullform apply --lock-timeout 10m shop.plan
  resource_group: shop
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
