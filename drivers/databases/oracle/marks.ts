import { integerRange } from '../../../lib/core/checks/integer.js';
import type { TypeName } from '../../../lib/core/types.js';
import { quoteColumn } from './names.js';

// A type that Oracle lacks is a wider one with a CHECK, by whose text it is known again.

const between = (type: 'BYTE' | 'SHORT' | 'INT' | 'LONG'): string =>
  `? BETWEEN ${integerRange(type).join(' AND ')}`;

const MARKS = new Map<TypeName, readonly [base: string, condition: string]>([
  ['BOOLEAN', ['NUMBER(1,0)', '? IN (0, 1)']],
  ['BYTE', ['NUMBER(3,0)', between('BYTE')]],
  ['SHORT', ['NUMBER(5,0)', between('SHORT')]],
  ['INT', ['NUMBER(10,0)', between('INT')]],
  ['LONG', ['NUMBER(19,0)', between('LONG')]],
  ['DATE', ['DATE', '? = TRUNC(?)']],
  ['TIME', ['VARCHAR2(18 BYTE)', "? LIKE '__:__:__%'"]],
  ['UUID', ['VARCHAR2(36 BYTE)', "? LIKE '________-____-____-____-____________'"]],
  ['JSON', ['CLOB', '? IS JSON']],
]);

export function markedDeclaration(name: string, type: TypeName): string | undefined {
  const [base, condition] = MARKS.get(type) ?? [];
  return (
    condition &&
    withCheck(
      base!,
      condition.replaceAll('?', () => quoteColumn(name)),
    )
  );
}

export function withCheck(base: string, condition: string): string {
  return `${base} CHECK (${condition})`;
}

export function markedType(name: string, declaration: string): TypeName | undefined {
  if (!declaration.includes(' CHECK (')) return undefined;
  return [...MARKS.keys()].find((type) => markedDeclaration(name, type) === declaration);
}
