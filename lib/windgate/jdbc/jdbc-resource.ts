import type { Resource } from '../../endpoints/endpoint.js';
import { didYouMean } from '../nearest.js';
import { LONGEST_INTERVAL } from '../process-provider.js';
import { OPTION_KEYS } from '../profile-options.js';
import type { Section } from '../section.js';
import type { Translate } from './connection.js';
import { mysqlFamily } from './mysql.js';
import { oracle } from './oracle.js';
import { postgres } from './postgres.js';
import { sqlite } from './sqlite.js';
import { sqlServer } from './sqlserver.js';

const KEYS = [
  'driver',
  'url',
  'user',
  'password',
  'batchGetUnit',
  'batchPutUnit',
  'connect.retryCount',
  'connect.retryInterval',
  'statement.truncate',
  'optimizations',
  'properties.',
  ...OPTION_KEYS,
];

const OPTIMIZATIONS = ['POSTGRES_COPY', 'ORACLE_DIRPATH', 'ORACLE_PARTITION'];

const SUBPROTOCOLS = new Map<string, Translate>([
  ['postgresql', postgres],
  ['mysql', mysqlFamily('mysql')],
  ['mariadb', mysqlFamily('mariadb')],
  ['oracle', oracle],
  ['sqlite', sqlite],
  ['sqlserver', sqlServer],
]);

const KEY = 'statement.truncate';
const PLAIN_TRUNCATE = /^truncate\s+(?:table\s+)?\{0\}\s*;?$/i;

/** In Java's MessageFormat: an apostrophe, quoted text, or a placeholder. */
const TOKEN = /''|'((?:[^']|'')*)'?|\{([^{}]*)\}|\{/g;

/** The URL decides which database it is, so `driver` is not read. */
export function jdbcResource(section: Section): Resource {
  section.warnOfUnknownKeys(KEYS);
  const url = section.text('url') ?? section.missing('url');
  const [, subprotocol, address = '', query = ''] = /^jdbc:([\w-]+):([^?]*)\??(.*)$/s.exec(url) ?? [];
  if (subprotocol === undefined)
    throw section.refusal('url', 'must look like jdbc:postgresql://host:port/database');
  const translate = SUBPROTOCOLS.get(subprotocol);
  if (!translate) {
    const known = [...SUBPROTOCOLS.keys()].join(', ');
    return { kind: 'unusable', reason: `has a jdbc:${subprotocol} URL, and only ${known} are supported` };
  }
  const connection = translate(address, query, section);
  if (!connection) {
    return {
      kind: 'unusable',
      reason: `has a jdbc:${subprotocol} URL that does not name just one server or file, in the plain form`,
    };
  }

  const optimizations = optimizationsOf(section);
  const shared = {
    connectRetryCount: section.integer('connect.retryCount', 0) ?? 0,
    connectRetryInterval: section.integer('connect.retryInterval', 1, LONGEST_INTERVAL) ?? 10,
    ...(optimizations.includes('POSTGRES_COPY') && { method: 'bulk' as const }),
  };
  return {
    kind: 'database',
    url: connection.url,
    in: { ...shared, batchGetUnit: section.integer('batchGetUnit', 0) || undefined, ...connection.in },
    out: { ...shared, batchPutUnit: section.integer('batchPutUnit', 1), ...connection.out },
    optimizations: subprotocol === 'oracle' ? optimizations : [],
    clearSqlFor: truncateTemplateOf(section),
  };
}

function optimizationsOf(section: Section): string[] {
  const words = section.list('optimizations');
  for (const word of words.filter((each) => !OPTIMIZATIONS.includes(each)))
    section.warn(`${section.fullKey('optimizations')}: ${word} is unknown${didYouMean(word, OPTIMIZATIONS)}`);
  return words;
}

/** The profile's own statement for emptying a table, unless it is the usual one. */
function truncateTemplateOf(section: Section): ((table: string) => string) | undefined {
  const template = section.text(KEY);
  if (template === undefined || PLAIN_TRUNCATE.test(template)) return undefined;

  const format = (table: string): string =>
    template.replace(TOKEN, (token, inQuotes?: string, index?: string) => {
      if (token === "''") return "'";
      if (inQuotes !== undefined) return inQuotes.replaceAll("''", "'");
      if (!/^\d+$/.test(index ?? ''))
        throw section.refusal(KEY, "has a { that does not start {0}; a plain one is written '{'");
      return Number(index) === 0 ? table : token;
    });

  format('');
  // Apostrophes around braces are deliberate. Any others were probably meant for the SQL.
  if (
    [...template.matchAll(TOKEN)].some(([, inQuotes]) => inQuotes !== undefined && !/^[{}]+$/.test(inQuotes))
  ) {
    section.warn(
      `${section.fullKey(KEY)} loses its single apostrophes, as in WindGate; write '' for each that the SQL needs`,
    );
  }
  return format;
}
