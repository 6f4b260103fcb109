/** One segment of a path pattern, as the literal texts between its wildcards. A plain name is a single text. */
export type Level = readonly string[];

/** Whether some name matches both. */
export function overlap(a: Level, b: Level): boolean {
  if (a.length === 1) return fits(b, a[0]!);
  if (b.length === 1) return fits(a, b[0]!);
  const [aEnd, bEnd] = [a.at(-1)!, b.at(-1)!];
  return (a[0]!.startsWith(b[0]!) || b[0]!.startsWith(a[0]!)) && (aEnd.endsWith(bEnd) || bEnd.endsWith(aEnd));
}

function fits(texts: Level, name: string): boolean {
  if (texts.length === 1) return texts[0] === name;
  if (!name.startsWith(texts[0]!)) return false;
  let at = texts[0]!.length;
  for (const text of texts.slice(1, -1)) {
    at = name.indexOf(text, at);
    if (at < 0) return false;
    at += text.length;
  }
  return name.slice(at).endsWith(texts.at(-1)!);
}
