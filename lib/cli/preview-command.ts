import type { Command } from 'commander';
import { type Column, isNumber } from '../core/types.js';
import { countOf } from './counts.js';
import { EXIT } from './exit-codes.js';
import { firstRows } from './first-rows.js';
import { rowsUpTo } from './flags.js';
import { addSourceFlags, Inspection, type SourceFlags } from './inspection.js';

const DEFAULT_ROWS = 10;

/** A table is held in memory to be aligned. */
const MAX_ROWS = 10_000;

export function addPreviewCommand(program: Command, exitWith: (code: number) => void): void {
  const command = program
    .command('preview')
    .description('show the first rows of a source, with their types')
    .argument('<source>')
    .option('--rows <count>', 'how many rows to show', rowsUpTo(MAX_ROWS), DEFAULT_ROWS);
  addSourceFlags(command).action(async (location: string, flags: SourceFlags & { rows: number }) => {
    const inspection = new Inspection(flags);
    exitWith(await inspection.run(() => previewCommand(location, flags.rows, inspection)));
  });
}

async function previewCommand(location: string, wanted: number, inspection: Inspection): Promise<number> {
  const { columns, rows, hasMore, failure } = await firstRows(
    await inspection.source(location),
    wanted,
    inspection,
  );
  const { shown, tableText } = await import('./table-text.js');
  if (columns.length > 0) {
    const heading = [columns.map(({ name }) => shown(name)), columns.map(typeLabel)];
    const body = rows.map((row) => row.map((cell) => shown(cell)));
    const toRight = columns.map(({ type }) => isNumber(type));
    await inspection.print(tableText(heading, body, toRight));
  }
  inspection.printWarnings();
  if (failure) throw failure.error;
  console.error(`${countOf(rows.length, 'row')}${hasMore ? '; more follow' : ''}.`);
  return EXIT.done;
}

function typeLabel({ type, length, precision, scale = 0 }: Column): string {
  if (type === 'DECIMAL' && precision !== undefined) return `${type}(${precision},${scale})`;
  return length === undefined ? type : `${type}(${length})`;
}
