/** The elements of one of PostgreSQL's arrays, as text. An inner array is a further dimension. */
export type Elements = (string | null | Elements)[];

/** Only ASCII counts as space. */
const TOKEN =
  /[ \t-\r]*(?:([{},])|"((?:[^"\\]|\\.)*)"|((?:[^ \t-\r"\\{},]|\\.)(?:[ \t-\r]*(?:[^ \t-\r"\\{},]|\\.))*))/sy;

/** Parses an array literal. Returns undefined for other text, or for a literal with explicit bounds such as `[0:1]={a,b}`. */
export function parseArray(literal: string): Elements | undefined {
  const text = literal.trimEnd();
  const outer: Elements = [];
  const open = [outer];
  let previous = ',';
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length;) {
    const match = TOKEN.exec(text);
    if (!match) return undefined;
    const [, mark = '', inQuotes, bare] = match;
    const followsValue = previous === '' || previous === '}';
    if (open.length === 1 && (mark !== '{' || outer.length > 0)) return undefined;
    if (mark === '}' ? previous === ',' : followsValue !== (mark === ',')) return undefined;
    if (mark === '{') {
      const inner: Elements = [];
      open.at(-1)!.push(inner);
      open.push(inner);
    } else if (mark === '}') open.pop();
    else if (mark === '')
      open.at(-1)!.push(bare?.toUpperCase() === 'NULL' ? null : (inQuotes ?? bare!).replace(/\\(.)/gs, '$1'));
    previous = mark;
  }
  return open.length === 1 ? (outer[0] as Elements | undefined) : undefined;
}

/** The literal, spelled as the server spells it. */
export function arrayText(elements: Elements): string {
  return `{${elements.map(elementText).join(',')}}`;
}

function elementText(element: Elements[number]): string {
  if (element === null) return 'NULL';
  if (typeof element !== 'string') return arrayText(element);
  return /^$|^null$|[ \t-\r"\\{},]/i.test(element) ? `"${element.replace(/["\\]/g, '\\$&')}"` : element;
}
