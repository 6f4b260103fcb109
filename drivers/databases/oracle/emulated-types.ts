import { integerRange } from '../../../lib/core/checks/integer.js';
import type { TypeName } from '../../../lib/core/types.js';
import { quoteColumn } from './names.js';

// A type that Oracle lacks is emulated by a wider type with a CHECK. The CHECK's text identifies it in the catalog.

const between = (type: 'BYTE' | 'SHORT' | 'INT' | 'LONG'): string =>
  `? BETWEEN ${integerRange(type).join(' AND ')}`;

const EMULATED_TYPES = new Map<TypeName, readonly [base: string, condition: string]>([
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

export function emulatedDeclaration(name: string, type: TypeName): string | undefined {
  const [base, condition] = EMULATED_TYPES.get(type) ?? [];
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

export function emulatedType(name: string, declaration: string): TypeName | undefined {
  if (!declaration.includes(' CHECK (')) return undefined;
  return [...EMULATED_TYPES.keys()].find((type) => emulatedDeclaration(name, type) === declaration);
}
