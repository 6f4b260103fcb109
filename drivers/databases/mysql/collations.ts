/** The collations that MySQL and MariaDB both have. */
const SHARED = /^(?!gb18030)[a-z\d]+_(?:bin|unicode_520_ci|(?!myanmar|tolower|croatian)[a-z]+\d?_c[is])$/;

/** Tells apart any two texts, even by trailing spaces. */
export function exactCollation(isMariaDb: boolean): string {
  return isMariaDb ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin';
}

export function isShared(collation: string): boolean {
  return SHARED.test(collation);
}

/** For a collation of the other server: one of utf8mb4 that ignores case and accents only if that does both. */
export function nearestCollation(collation: string, isMariaDb: boolean): string {
  if (!/(?<!_as)_ci$/.test(collation)) return exactCollation(isMariaDb);
  return isMariaDb ? 'utf8mb4_unicode_520_nopad_ci' : 'utf8mb4_0900_ai_ci';
}
