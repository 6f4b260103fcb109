import { Batch } from '../../core/batch.js';
import type { CellCheck, Rules } from '../../core/checks/cell-check.js';
import { checkFor } from '../../core/checks/check-for.js';
import type { Context } from '../../core/contracts/context.js';
import type { Source } from '../../core/contracts/source.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { type Fault, faultError } from '../../core/fault.js';
import { spelled } from '../../core/options/advice.js';
import { HOLDS_ANY_TEXT, type TargetColumn } from '../../core/target-column.js';
import { isInteger, isNumber, type TypeName } from '../../core/types.js';
import { UUID_BYTES } from '../../engine/convert/binary-casts.js';
import { castFor } from '../../engine/convert/casts.js';
import { type Conversion, converter } from '../../engine/convert/converter.js';
import type { Respell } from '../../formats/respell.js';
import { commonType, readingType, type SideColumn, sideColumn, TYPE_CONFIDENCE } from './common-type.js';
import { normalizersFor } from './normalize.js';
import type { Pair } from './pair-columns.js';

/** Text such as `007` is a code, and must not equal the number 7. */
const CODE = /^\s*[+-]?0\d/;

export interface Side {
  readonly source: Source;
  readonly conversion: Conversion;
}

interface Comparable {
  /** The type in which each pair is compared. */
  readonly types: readonly TypeName[];
  /**
   * For each side, a function that keeps only the paired columns and normalizes them, so that equal values have equal
   * bytes.
   */
  readonly converters: readonly ((batch: Batch) => Batch)[];
}

export function comparable(
  sides: readonly [Side, Side],
  pairs: readonly Pair[],
  context: Context,
): Comparable {
  const paired = pairs.map((pair) => sides.map(({ source }, side) => sideColumn(source, pair[side]!)));
  const readAs = paired.map(([from, to]) => [readingType(from!, to!), readingType(to!, from!)] as const);
  const common = paired.map((both, at) => commonColumn(both, commonType(...readAs[at]!)));
  const types = common.map(({ type }) => type);

  const converters = sides.map(({ source, conversion }, side) => {
    const indexes = pairs.map((pair) => pair[side]!);
    // Compare a NULL in a NOT NULL column like any other value, and do not refuse it.
    const columns = paired.map((both): SideColumn => ({ ...both[side]!, nullable: undefined }));
    const targetColumns = columns.map((column, at) =>
      readAs[at]![side] === column.type
        ? column
        : readingColumn(column.name, readAs[at]![side]!, paired[at]!),
    );
    const tolerant = tolerating(
      columns
        .filter(
          ({ typeConfidence, cells }) => typeConfidence < TYPE_CONFIDENCE.declared || cells === 'guessed',
        )
        .map(({ name }) => name),
      context,
    );
    const read = converter({ ...source, columns }, targetColumns, conversion, context);
    const passes = targetColumns.flatMap((targetColumn, index) => {
      const isGuessed = paired[index]!.some(({ cells }) => cells === 'guessed');
      const rules = { zone: conversion.zone, spelling: isGuessed ? source.spelling : undefined, onLoss() {} };
      refuseWithoutZone(targetColumn, types[index]!, rules);
      return [
        ...changesOfType(targetColumn, common[index]!, rules),
        ...normalizersFor(common[index]!, paired[index]!, rules),
      ].map((respell) => ({ index, respell }));
    });
    return (whole: Batch): Batch => {
      const batch = read(tolerant(whole.project(indexes)));
      if (batch.faults.size === 0) for (const { index, respell } of passes) batch.eachCell(index, respell);
      return batch;
    };
  });
  return { types, converters };
}

function widest(name: string, type: TypeName): TargetColumn {
  return { name, type, ...HOLDS_ANY_TEXT };
}

/** Text is read as a copy into the other side's column would read it, but without that column's limits. */
function readingColumn(name: string, type: TypeName, both: readonly SideColumn[]): TargetColumn {
  const takesBooleans = both.some((column) => column.takesBooleans);
  return { ...widest(name, type), length: uuidLength(both), takesBooleans };
}

/** If either side is an array, the other side's JSON is compared as an array too. */
function commonColumn(both: readonly SideColumn[], type: TypeName): TargetColumn {
  const elementType = both.findLast((column) => column.elementType)?.elementType;
  return { ...widest('', elementType ? 'TEXT' : type), elementType, length: uuidLength(both) };
}

/** The only column length that affects how text is read is that of a binary UUID. */
function uuidLength(both: readonly SideColumn[]): number | undefined {
  const isUuid = both.some(({ type, length }) => type === 'BINARY' && length === UUID_BYTES);
  return isUuid && both[0]!.type !== 'BINARY' ? UUID_BYTES : undefined;
}

function refuseWithoutZone({ name, type: from }: TargetColumn, to: TypeName, { zone }: Rules): void {
  const types = [from, to];
  if (zone || !types.includes('TIMESTAMPTZ') || !types.some((type) => type === 'DATE' || type === 'DATETIME'))
    return;
  const message = `column ${quoted(name)} holds instants on one side and wall-clock times on the other; name their zone, as in ${spelled('in', 'zone', 'Asia/Tokyo')}`;
  throw new WindlassError('USAGE', message);
}

/** A value that the other type cannot hold exactly stays as it is. */
function changesOfType(own: TargetColumn, common: TargetColumn, rules: Rules): Respell[] {
  const { type: from } = own;
  const { type: to } = common;
  if ((from === to && !common.elementType) || (isInteger(from) && to === 'DECIMAL')) return [];
  const keeps = (text: string): boolean => text.trim() === '' || (isNumber(to) && CODE.test(text));
  const checks: (CellCheck | undefined)[] = [castFor(own, common, rules), checkFor(common, rules)];
  return checks
    .filter((check) => check !== undefined)
    .map((check) => (batch, at) => {
      if (check.isCanonical(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!)) return;
      if (from !== 'TEXT' || own.isBits || !keeps(batch.text(at)!)) check.repair(batch, at);
    });
}

class TolerantBatch extends Batch {
  tolerates!: (row: number, fault: Fault) => boolean;

  override refuse(row: number, fault: Fault): void {
    if (!this.tolerates(row, fault)) super.refuse(row, fault);
  }
}

/**
 * For columns whose type was not declared, treats a value that does not fit as a difference and not as an error. It
 * warns of the first in each column, because an option may be missing.
 */
function tolerating(columns: readonly string[], context: Context): (batch: Batch) => Batch {
  const tolerated = new Set<string | undefined>(columns);
  const warned = new Set<string | undefined>();
  return (given) => {
    const batch = new TolerantBatch(given);
    batch.tolerates = (row, fault) => {
      if (!tolerated.has(fault.column)) return false;
      if (warned.size < warned.add(fault.column).size) {
        const { message } = faultError(batch.origin, batch.lines[row]!, fault);
        context.warn(`${message}; such values were compared as text`);
      }
      return true;
    };
    return batch;
  };
}
