// Conditions on what the account may do and see, as parts of queries. `id` is the SQL of an object's id.

export function mayOnDatabase(permission: string): string {
  return `HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', '${permission}') = 1`;
}

export function mayOnObject(permission: string, id: string, column?: string): string {
  const name = `QUOTENAME(OBJECT_SCHEMA_NAME(${id})) + '.' + QUOTENAME(OBJECT_NAME(${id}))`;
  const part = column === undefined ? '' : `, ${column}, 'COLUMN'`;
  return `coalesce(HAS_PERMS_BY_NAME(${name}, 'OBJECT', '${permission}'${part}), 0) = 1`;
}

/** A policy applies to every account, but only one with VIEW DEFINITION on it sees that it is there. */
export function isFiltered(id: string): string {
  return `EXISTS (SELECT 1 FROM sys.security_predicates f JOIN sys.security_policies s ON s.object_id = f.object_id
    WHERE f.target_object_id = ${id} AND f.predicate_type = 0 AND s.is_enabled = 1)`;
}

/** A condition as a column, which arrives as a boolean. */
export function asBit(condition: string): string {
  return `CONVERT(bit, IIF(${condition}, 1, 0))`;
}
