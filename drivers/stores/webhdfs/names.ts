/** Why HDFS cannot keep a file under exactly this path, if it cannot. */
export function refusalOf(path: string): string | undefined {
  if (path.includes(':')) return 'has a colon, which HDFS allows in no name';
  if (path.split('/').includes('..')) return 'has a part "..", which HDFS allows in no path';
  return path.isWellFormed() ? undefined : 'is not valid Unicode';
}

/**
 * Whether the path may name another file once a redirect has taken it to a DataNode. Some versions decode it twice
 * or read a plus sign as a space, and Java composes accents when it writes a URL.
 */
export function mayBeMisread(path: string): boolean {
  return /[%+]/.test(path) || path !== path.normalize('NFC');
}

/** The path from the root, without doubled or final slashes. */
export function absolute(...paths: string[]): string {
  const parts = paths.flatMap((path) => path.split('/'));
  return `/${parts.filter((part) => part !== '' && part !== '.').join('/')}`;
}
