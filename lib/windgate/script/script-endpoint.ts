import { availableParallelism } from 'node:os';
import type { Resource, Scope } from '../../endpoints/endpoint.js';
import { unquotedName } from '../../core/names.js';
import type { SourceOptions, TargetOptions } from '../../core/options/definitions.js';
import { javaZone } from '../java-zone.js';
import { didYouMean } from '../nearest.js';
import type { Section } from '../section.js';
import type { ModelClasses } from './model-classes.js';

type Side = 'source' | 'drain';

interface ScriptEndpoint {
  readonly location: string;
  readonly options: SourceOptions | TargetOptions;
  /** The splits of a source to read at once. */
  readonly parallel?: number;
}

/** One for each core, but at most 8, to limit the load on the server. */
const PARTITIONS_AT_ONCE = Math.min(Math.max(availableParallelism(), 2), 8);

/** Scripts also give `support` to endpoints that do not use it. */
const FILE_KEYS = ['file', 'support', 'parameterNames'];
const TABLE_KEYS = ['table', 'columns', 'jdbcSupport', 'support', 'options', 'parameterNames'];

/** The source or drain of a process, as a location with its options. */
export function endpointOf(
  process: Section,
  side: Side,
  classes: ModelClasses,
  scope: Scope,
): ScriptEndpoint & { readonly resource: Resource } {
  const name = process.literal(side) ?? process.missing(side);
  const resource = scope.resources?.get(name);
  if (resource) return { resource, ...endpointIn(resource, name, process, side, classes, scope) };
  const hint = didYouMean(name, [...(scope.resources?.keys() ?? [])]);
  throw process.refusal(side, `is ${name}, which is not a resource of the profile${hint}`);
}

function endpointIn(
  resource: Resource,
  name: string,
  process: Section,
  side: Side,
  classes: ModelClasses,
  scope: Scope,
): ScriptEndpoint {
  const section = process.section(side);
  switch (resource.kind) {
    case 'folder':
      section.warnOfUnknownKeys(FILE_KEYS);
      return {
        location: `@${name}/${section.untrimmed('file') || section.missing('file')}`,
        options: { format: formatOf(section, classes, scope), literal: true },
      };
    case 'files':
      section.warnOfUnknownKeys(FILE_KEYS);
      return {
        location: `@${name}/${hadoopPathsOf(section, side).join('\n')}`,
        options: { format: 'asakusa', ...(side === 'drain' && { className: process.literal('class') }) },
      };
    case 'database':
      return tableEndpoint(section, side, name, resource, classes);
    default:
      return { location: `@${name}`, options: {} };
  }
}

function hadoopPathsOf(section: Section, side: Side): string[] {
  const paths = section.words('file');
  if (paths.length === 0) section.missing('file');
  if (side === 'drain' && paths.length > 1) throw section.refusal('file', 'must be one path');
  if (paths.some((path) => path === '' || path.includes('\n')))
    throw section.refusal('file', 'takes a batch argument that leaves a path empty, or has a line break');
  return paths;
}

function formatOf(section: Section, classes: ModelClasses, { formats }: Scope): string {
  const support = section.literal('support') ?? section.missing('support');
  if (formats?.has(support)) return support;
  if (classes.matches('csv', support)) {
    if (classes.model.csv) return 'csv';
    throw section.refusal('support', `is a CSV class, but the model ${classes.name} has no @windgate.csv`);
  }
  if (classes.matches('stream', support)) return 'windgate-tsv';
  const generated = `${classes.className('csv')} or ${classes.className('stream')}`;
  throw section.refusal('support', `must end in ${generated}, or be the name of a plug-in's format`);
}

function tableEndpoint(
  section: Section,
  side: Side,
  name: string,
  { url, clearSqlFor, optimizations = [] }: Resource & { kind: 'database' },
  classes: ModelClasses,
): ScriptEndpoint {
  section.warnOfUnknownKeys([
    ...TABLE_KEYS,
    ...(side === 'source' ? ['condition'] : ['operation', 'customTruncate']),
  ]);
  if (!classes.matches('jdbc', section.literal('jdbcSupport') ?? section.missing('jdbcSupport')))
    throw section.refusal(
      'jdbcSupport',
      `must end in ${classes.className('jdbc')}; a hand-written class cannot be run`,
    );
  const table = section.literal('table') ?? section.missing('table');
  const columns = section.list('columns').map(unquotedName);
  if (columns.length === 0) section.missing('columns');
  const location = `@${name}#${(url.startsWith('postgres') ? folded(table) : table).replaceAll('`', '"')}`;
  const shared = { columns, zone: javaZone() };
  const uses = (word: string): boolean =>
    optimizations.includes(word) && section.list('options').includes(word);
  if (side === 'source') {
    return {
      location,
      options: { ...shared, where: section.text('condition')?.trim() || undefined },
      ...(uses('ORACLE_PARTITION') && { parallel: PARTITIONS_AT_ONCE }),
    };
  }

  if (
    (section.literal('operation') ?? section.missing('operation')).toLowerCase() !== 'insert_after_truncate'
  )
    throw section.refusal('operation', 'must be insert_after_truncate');
  const customTruncate = section.text('customTruncate')?.trim();
  if (!customTruncate && section.keys().includes('customTruncate'))
    throw section.refusal('customTruncate', 'is empty; leave it out if the whole table is to be emptied');
  // Fill the template here, because later it would get the name in double quotes, which MySQL does not accept.
  const clearSql = customTruncate ?? (table.includes('`') ? clearSqlFor?.(table) : undefined);
  return {
    location,
    options: { ...shared, create: false, clearSql, ...(uses('ORACLE_DIRPATH') && { directPath: true }) },
  };
}

/** WindGate pastes a name into its SQL, where PostgreSQL puts what is not in quotes in lower case. */
function folded(table: string): string {
  return table.replace(/"[^"]*"|[A-Z]+/g, (part) => (part.startsWith('"') ? part : part.toLowerCase()));
}
