const TOKEN =
  /(?:'[^']*')+|(?:"[^"]*")+|(?:`[^`]*`)+|\[[^\]]*\]|--[^\n]*|\/\*.*?\*\/|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?!\w)|[\w$\u0080-\uffff]+|[<>=!]+|\S/gis;

export interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** The words, literals and signs of some SQL, without its comments. */
export function tokensOf(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)]
    .filter(([text]) => !/^(?:--|\/\*)/.test(text))
    .map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }));
}
