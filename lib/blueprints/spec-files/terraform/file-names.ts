export function isConfiguration(name: string): boolean {
  return /\.tf(\.json)?$/i.test(name);
}

export function isValues(name: string): boolean {
  return /\.tfvars(\.json)?$/i.test(name);
}

export function isOverride(name: string): boolean {
  return /(^|[/_])override\.tf(\.json)?$/.test(name);
}

/** Terraform reads `terraform.tfvars`, then each `.auto.tfvars`, then those that are named to it. */
export const PRECEDENCE = { first: 0, automatic: 1, named: 2 };

export function precedenceOf(name: string): number {
  if (/(^|\/)terraform\.tfvars(\.json)?$/.test(name)) return PRECEDENCE.first;
  return /\.auto\.tfvars(\.json)?$/.test(name) ? PRECEDENCE.automatic : PRECEDENCE.named;
}
