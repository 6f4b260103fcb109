import type { Context } from '../../core/contracts/context.js';
import type { OpenSource } from '../../core/contracts/source.js';
import type { Table } from '../../core/contracts/table.js';
import type { Description, OpenTarget, Plan, Target } from '../../core/contracts/target.js';
import { conversionOf } from '../convert/conversion.js';
import { reshaped } from '../../endpoints/source-columns.js';
import { targetAt, withTableOf, writtenColumns } from '../../endpoints/open.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { columnIndexes, findColumns } from '../../core/names.js';
import type { Column, Model } from '../../core/types.js';
import type { Stage } from '../../records/operators/stage.js';
import type { RejectOptions, TargetOptions } from '../../core/options/definitions.js';
import type { IncrementalOptions } from '../../core/options/incremental.js';
import type { Reading } from '../reading/reading.js';
import type { TableEndpoint } from '../../endpoints/tables/table-endpoint.js';
import { kindOf } from './bounds.js';
import type { ColumnValues } from './column-values.js';
import { CHANGED_MEANWHILE, narrowed, NO_ROWS } from './conditions.js';
import { type Comparison, findLateRows, noteHeldRows } from './late-rows.js';
import { refuseAsText, refuseUnfit } from './refusals.js';
import { ReplacedRows } from './replaced-rows.js';
import { conditionOf, type SourceSurvey, surveySource } from './source-range.js';
import { readWindow, type Widening, type Window } from './window.js';
import { WindowLoad } from './window-load.js';

/** A planned transfer, as far as its position cares. */
interface Whole {
  readonly source: Endpoint;
  readonly target: Endpoint;
  readonly reading: Reading;
  readonly stages: readonly Stage[];
  readonly targetOptions: TargetOptions;
  /** The target's model. */
  readonly model: Model | undefined;
  readonly options: IncrementalOptions & RejectOptions;
}

/** Narrows both ends of a transfer to the rows from the target's position on, which each attempt reads anew. */
export class Increment {
  /** Its options gain the attempt's condition as the source is opened, which is before any task is given them. */
  readonly reading: { -readonly [Name in keyof Reading]: Reading[Name] };
  private readonly whole: Whole;
  private readonly target: TableEndpoint;
  private readonly lookBack: string | undefined;
  /** The column's name in a source table, and after `rename`. */
  private readonly names: { readonly read: string; readonly renamed: string };
  private readonly windows = new WeakMap<Context, Promise<Window | undefined>>();
  /** The attempts that move no row, because of an open transaction. */
  private readonly idle = new WeakSet<Context>();

  /** It throws for wrong usage, and opens nothing. */
  constructor(column: string, whole: Whole) {
    const { source, target, reading, options } = whole;
    refuseUnfit(target, whole.targetOptions, options, whole.stages);
    const declared = reading.model?.columns ?? [];
    const renames = Object.entries(reading.changes.rename ?? {});
    const renamed = lookUp(renames, column) ?? column;
    const sqlNames = declared.map(({ name, sqlName }) => [name, sqlName] as const);
    this.whole = whole;
    this.target = withTableOf(whole.model, target);
    this.lookBack = options.lookBack?.toString();
    this.names = { read: lookUp(sqlNames, column) ?? column, renamed };
    // A source that is read whole is filtered by the values that arrive, which operators may then compute.
    this.reading = { ...reading, unchanged: source.kind === 'table' ? renamed : undefined };
  }

  /** `open` must go by `reading` as it is when called. */
  source(open: OpenSource): OpenSource {
    const { source } = this.whole;
    if (source.kind !== 'table')
      return reshaped(open, (opened, context) =>
        this.windowOf(context, opened.name, { key: opened.key }).then(() => opened),
      );
    return async (context) => {
      this.reading.options = await this.narrowedOptions(source, context);
      return open(context);
    };
  }

  /** How rows are written depends on the source's key, so the table is opened only once that is known. */
  targetAt(endpoint: Endpoint): OpenTarget {
    return async (context, sourceName) => {
      const window = await this.windowOf(context, sourceName);
      const isIdle = this.idle.has(context);
      let opened: Target | undefined;
      return {
        wantsTypes: !window,
        atomic: true,
        plan: async (source) => {
          const options = this.optionsFor(source, window, isIdle);
          const load = window && !isIdle ? new WindowLoad(window, options.mode === 'truncate') : undefined;
          const guarded = {
            ...endpoint,
            guard: window?.checks.stillAt(window.range?.position),
            finalGuard: () => load?.finalGuard(),
          };
          opened = await targetAt(guarded, options, this.whole.model)(context, sourceName);
          if (opened.wantsTypes !== !window)
            throw new WindlassError('UNSAFE', `${endpoint.label}: ${CHANGED_MEANWHILE}`);
          const plan = await opened.plan(source);
          if (source.columns.length === 0) return plan;
          const index = this.indexIn(plan, source);
          const mayLoseRows = this.whole.targetOptions.allowEmpty === true;
          if (!load) return plan;
          const written = plan.targetColumns.filter((targetColumn) => targetColumn !== undefined);
          const replaced =
            options.mode === 'truncate' && !mayLoseRows && this.whole.source.kind !== 'table'
              ? await ReplacedRows.read(this.target, window!, written, options, context)
              : undefined;
          return load.narrow(plan, index, { mayLoseRows, label: this.target.label, replaced }, context);
        },
        close: async () => opened?.close(),
      };
    };
  }

  /** Without the lookBack option, the rows before it are compared with the source, which is surveyed or read whole. */
  private windowOf(
    context: Context,
    sourceName: string | undefined,
    source: SourceSurvey | Pick<Description, 'key'> = {},
  ): Promise<Window | undefined> {
    const { target, lookBack, whole } = this;
    const table = target.table ?? (sourceName === undefined ? undefined : { name: sourceName });
    if (!table) throw new WindlassError('USAGE', `${target.label} names no table; add #table to it`);
    if (!this.windows.has(context)) {
      const options = whole.targetOptions;
      const conversion = conversionOf(whole.reading.options, options);
      const column = this.nameInTarget(this.names.renamed);
      const compare = (values: ColumnValues, start: string): Promise<Widening> =>
        'described' in source
          ? findLateRows(this.comparison(source, values), start)
          : noteHeldRows(values, this.keyIn(values.at.table!, source.key), start, context);
      const widen = lookBack === undefined ? compare : undefined;
      const wanted = { table, column, lookBack: lookBack ?? '0', options, conversion, widen };
      this.windows.set(context, readWindow(target, wanted, context));
    }
    return this.windows.get(context)!;
  }

  /** The source is described first, as the condition depends on its column's type and on its dialect. */
  private async narrowedOptions(end: TableEndpoint, context: Context): Promise<Reading['options']> {
    const { options, model, target } = this.whole.reading;
    const conversion = conversionOf(options, target);
    const table = options.query === undefined ? withTableOf(model, end) : end;
    const survey = await surveySource(table, { name: this.names.read, options, conversion }, context);
    try {
      const window = await this.windowOf(context, survey.described.name ?? model?.name, survey);
      const condition = await conditionOf(survey, window, this.lookBack, context);
      if (condition === NO_ROWS) this.idle.add(context);
      return condition === undefined ? options : narrowed(options, condition);
    } finally {
      await survey.described.close();
    }
  }

  private comparison({ described, values: source }: SourceSurvey, target: ColumnValues): Comparison {
    const { reading, targetOptions, stages } = this.whole;
    const table = target.at.table!;
    const renames = Object.entries(reading.changes.rename ?? {});
    const modelNames = (reading.model?.columns ?? []).map(
      ({ name, sqlName }) => [sqlName ?? name, name] as const,
    );
    const written = (name: string): string => {
      const declared = lookUp(modelNames, name) ?? name;
      return this.nameInTarget(lookUp(renames, declared) ?? declared);
    };
    const names =
      targetOptions.key ?? (table.key.length > 0 ? table.key : (described.key ?? []).map(written));
    const among = (columns: readonly Column[], nameOf: (name: string) => string): Column[] =>
      columnIndexes(
        names,
        columns.map(({ name }) => nameOf(name)),
      ).flatMap((at) => columns[at] ?? []);
    const key = { source: among(described.columns, written), target: among(table.columns, (name) => name) };
    const isKnown = key.source.length === names.length && key.target.length === names.length;
    return { source, target, key: isKnown ? key : undefined, isFiltered: stages.length > 0 };
  }

  /** The target's columns by which the rows of a source with this key are merged. */
  private keyIn(table: Table, sourceKey: readonly string[] = []): Column[] {
    const { key = table.key.length > 0 ? table.key : sourceKey.map((name) => this.nameInTarget(name)) } =
      this.whole.targetOptions;
    return findColumns(key, table.columns, this.target.label).map((at) => table.columns[at]!);
  }

  private optionsFor(
    { key: sourceKey, columns }: Description,
    window: Window | undefined,
    isIdle: boolean,
  ): TargetOptions {
    const { source, targetOptions: given } = this.whole;
    if (columns.length === 0 || (window && isIdle)) return { ...given, mode: 'append' };
    const key =
      given.key ??
      (window?.table.key.length ? window.table.key : sourceKey?.map((name) => this.nameInTarget(name)));
    // A table's rows are unique by its own key, so the first load needs no merge.
    const isUnique = !window && !given.key && source.kind === 'table';
    if (given.mode || (key?.length && !isUnique)) return { ...given, mode: 'merge', ...(window && { key }) };
    if (!window) return { ...given, mode: 'append' };
    return { ...given, mode: 'truncate', clearSql: window.clearSql, allowEmpty: true };
  }

  /** The column's index in the batches that are written. */
  private indexIn(plan: Plan, source: Description): number {
    const { label } = this.target;
    const at = findColumns([this.names.renamed], source.columns, source.origin.name)[0]!;
    const column = source.columns[at]!;
    const targetColumn = plan.targetColumns[at];
    if (!targetColumn || columnIndexes([this.nameInTarget(column.name)], [targetColumn.name])[0] !== 0)
      throw new WindlassError(
        'USAGE',
        `incremental column ${quoted(column.name)} must be written to ${label}`,
      );
    refuseAsText(column, targetColumn);
    kindOf(targetColumn, this.lookBack ?? '0');
    return plan.targetColumns.slice(0, at).filter(Boolean).length;
  }

  private nameInTarget(name: string): string {
    const { target, targetOptions, model } = this.whole;
    const written = model ? writtenColumns(target, targetOptions, model) : [];
    const newNames = written.map((column) => [column.from, column.name] as const);
    return lookUp(newNames, name) ?? name;
  }
}

/** Matches a name as columns are matched. */
function lookUp(pairs: readonly (readonly [string, string | undefined])[], name: string): string | undefined {
  const names = pairs.map(([from]) => from);
  return pairs[columnIndexes([name], names)[0]!]?.[1];
}
