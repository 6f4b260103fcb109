import { runAlone } from '../../engine/commits/run-alone.js';
import type { Summary } from '../../engine/transfer.js';
import type { TransferSummary } from '../job.js';
import { expandAll } from '../settings.js';
import { resolveSource } from '../../endpoints/given-source.js';
import type { Scope } from '../../endpoints/endpoint.js';
import { resolveLocation } from '../../endpoints/resolve-location.js';
import { WindlassError } from '../../core/errors.js';
import { loadTransform } from '../../records/operators/load-transform.js';
import { BATCH_ARGUMENTS } from '../../core/options/definitions.js';
import { parseOptions } from '../../core/options/parse-options.js';
import { SCHEMA_OPTIONS, type SchemaOptions } from '../../core/options/schemas.js';
import { bind, expand, type Variables } from '../../core/options/variables.js';
import type { CopyOptions } from '../../engine/plan/copy-options.js';
import { planTransfer, type TransferOptions } from '../../engine/plan/plan-transfer.js';
import type { Reader } from '../../records/streams.js';
import type { OfTables, CopyResult, OnProgress } from '../patterns/copy-result.js';
import { tablePatternOf } from '../patterns/table-pattern.js';

type CopySummary = Summary & OfTables<TransferSummary>;

/**
 * Moves every row of the source to the target, all or nothing. It resolves once the commit is confirmed.
 * The only readers that it takes are `values` and `empty`.
 */
export async function copy(
  source: string | Reader<unknown>,
  target: string,
  options: CopyOptions = {},
): Promise<CopySummary> {
  const result = await runCopy(source, target, options, {});
  if (result.outcome !== 'committed') {
    const { error, tables } = result;
    throw tables
      ? Object.defineProperty(error as Error, 'tables', { value: tables, configurable: true })
      : error;
  }
  const { outcome: _committed, ...summary } = result;
  return summary as CopySummary;
}

/** Throws for wrong usage that shows before anything is opened, and otherwise tells what happened. */
export async function runCopy(
  source: string | Reader<unknown>,
  target: string,
  options: CopyOptions,
  scope: Scope,
  onProgress?: OnProgress,
): Promise<CopyResult> {
  if (options?.arguments) {
    const { arguments: values, ...rest } = options;
    parseOptions(BATCH_ARGUMENTS, { arguments: values }, 'copy');
    const args: Variables = { kind: 'batch argument', values };
    const bound: Scope = { ...scope, arguments: values, bind: (sql, dialect) => bind(sql, dialect, args) };
    return runCopy(
      typeof source === 'string' ? expand(source, args) : source,
      expand(target, args),
      expandAll(rest, args),
      bound,
      onProgress,
    );
  }
  const [from, to] = [resolveSource(source, scope), resolveLocation(target, scope)];
  const pattern = tablePatternOf(from);
  if (pattern && from.kind === 'table') {
    const { copySchema } = await import('../patterns/copy-schema.js');
    return copySchema({ source: from, pattern, target: to }, options, scope, onProgress);
  }
  const stray = Object.keys(SCHEMA_OPTIONS).find(
    (name) => options?.[name as keyof SchemaOptions] !== undefined,
  );
  if (stray ?? tablePatternOf(to)) {
    const subject = stray ?? `the * of ${to.label}`;
    throw new WindlassError(
      'USAGE',
      `${subject} is for a source that is a pattern of tables, such as #sales.*`,
    );
  }
  const given = options?.transform;
  const loaded =
    typeof given === 'string'
      ? { ...options, transform: await loadTransform(given, scope.arguments ?? {}) }
      : options;
  const planned = await planTransfer(from, to, loaded as TransferOptions, scope);
  return runAlone(planned, { onProgress });
}
