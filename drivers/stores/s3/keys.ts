const MAX_KEY_BYTES = 1024;

export function keyOf(path: string): string {
  return path.slice(1);
}

/** What the keys below a folder start with. */
export function prefixOf(folder: string): string {
  return keyOf(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Why a key cannot be put in a URL and be sure to name the same object. */
export function whyUnaddressable(key: string): string | undefined {
  if (key === '' || key.endsWith('/')) return 'names a folder, not a file';
  if (key.split('/').some((part) => /^\.{0,2}$/.test(part)))
    return 'has an empty, "." or ".." part, which stores and proxies treat differently';
  if (!key.isWellFormed()) return 'is not valid Unicode';
  if (Buffer.byteLength(key) > MAX_KEY_BYTES) return `is longer than S3's ${MAX_KEY_BYTES} bytes`;
  return undefined;
}

/** S3 speaks XML, which cannot carry every character. */
export function fitsXml(key: string): boolean {
  return !/[\p{Cc}\ufffe\uffff]/u.test(key);
}

export function whyUnwritable(key: string): string | undefined {
  return whyUnaddressable(key) ?? (fitsXml(key) ? undefined : 'has a control character');
}
