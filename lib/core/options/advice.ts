// A message that tells the user what to type spells the option for the interface in use. That is not known
// while modules load, so such a message must not be a constant.

export type OptionStyle = 'flags' | 'job' | 'program';

/** An option of the source, of the target, or of the whole transfer. */
type Side = 'in' | 'out' | 'transfer';

/** A word in capitals is a placeholder: N for a number, and any other, such as NAME, for text. */
type Value = string | number | boolean | readonly string[];

/** The options of one end that also have a flag of their own. */
const SHORTCUTS = new Set(['in columns', 'in where', 'in query', 'out mode', 'out key', 'out allowEmpty']);
const END_NAMES = { job: { in: 'importer', out: 'exporter' }, program: { in: 'source', out: 'target' } };

let style: OptionStyle = 'program';

/** A process runs one command, so the command line sets this once. A task is told the style of its process. */
export function setOptionStyle(own: OptionStyle): void {
  style = own;
}

export function optionStyle(): OptionStyle {
  return style;
}

/** What to do: "pass --out round=true", or "set the target option round: true". */
export function advice(side: Side, name: string, value: Value): string {
  const option = spelled(side, name, value);
  if (style === 'flags') return `pass ${option}`;
  return side === 'transfer' ? `set ${option}` : `set the ${END_NAMES[style][side]} option ${option}`;
}

/** The option alone: "--out round=true", or "round: true". */
export function spelled(side: Side, name: string, value: Value): string {
  if (style !== 'flags') return `${name}: ${literalOf(value)}`;
  const text = typeof value === 'object' ? value.join(',') : String(value);
  if (side !== 'transfer' && !SHORTCUTS.has(`${side} ${name}`))
    return `--${side} ${shellWord(`${name}=${text}`)}`;
  if (typeof value !== 'boolean') return `${flagOf(name)} ${shellWord(text)}`;
  return value ? flagOf(name) : flagOf(name).replace('--', '--no-');
}

/** The name of an option of the whole transfer: "--look-back", or "lookBack". */
export function optionName(name: string): string {
  return style === 'flags' ? flagOf(name) : name;
}

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** It reads the same in JavaScript and in YAML. */
function literalOf(value: Value): string {
  if (typeof value === 'object') return `[${value.map(stringLiteralOf).join(', ')}]`;
  if (typeof value !== 'string' || value === 'N') return String(value);
  return stringLiteralOf(value);
}

function stringLiteralOf(value: string): string {
  return /['\\]/.test(value) ? JSON.stringify(value) : `'${value}'`;
}

function shellWord(text: string): string {
  return /^[\p{L}\p{N}_=,./:+-]*$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
