/** `sales_detail` becomes `SalesDetail`, as in the class that Asakusa generates. */
export function classNameOf(modelName: string): string {
  return camelCase(modelName).replace(/^./, (first) => first.toUpperCase());
}

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, first: string) => first.toUpperCase());
}
