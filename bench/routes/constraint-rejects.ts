import { readFile, rm, writeFile } from 'node:fs/promises';
import { windlassCopy } from '../commands.js';
import { MariadbTable } from '../mariadb-table.js';
import { PostgresTable } from '../postgres-table.js';
import type { Contest, Context, Route } from '../route.js';
import { SqliteTable } from '../sqlite-table.js';
import { csvChunks, csvFile, type Table } from '../table.js';
import { seededRandom } from '../tables/random.js';

const GOOD_ROWS_PER_BAD = 49;
const INPUT = 'dirty.csv';
const PARENTS = 'quantities.csv';
const REJECTS = 'rejects.jsonl';

const TARGETS = { postgres: PostgresTable, mariadb: MariadbTable, sqlite: SqliteTable };

interface Constraint {
  name: string;
  column: string;
  clause: string;
  /** Makes a bad row from the good one before it. */
  spoil(line: string): string;
}

const withNegativeQuantity = (line: string): string => line.replace(/^((?:[^,]*,){3})\d+/, '$1-1');

const CONSTRAINTS: readonly Constraint[] = [
  { name: 'check', column: 'qty', clause: 'CHECK (qty >= 0)', spoil: withNegativeQuantity },
  { name: 'unique', column: 'id', clause: 'PRIMARY KEY', spoil: (line) => line },
  { name: 'foreign-key', column: 'qty', clause: 'REFERENCES quantities (qty)', spoil: withNegativeQuantity },
];

/** Orders of which 2% break a constraint, against the same load without them. */
export const constraintRejects: readonly Route[] = (['postgres', 'mariadb', 'sqlite'] as const).flatMap(
  (database) => CONSTRAINTS.map((constraint) => routeOf(database, constraint)),
);

function routeOf(database: keyof typeof TARGETS, constraint: Constraint): Route {
  return {
    name: `rejects-${constraint.name}-${database}`,
    peerName: 'windlass, clean',
    servers: database === 'sqlite' ? [] : [database],

    async setUp(context: Context): Promise<Contest> {
      const { table, rows, sandbox } = context;
      const columns = table.columns.map((column) =>
        column.name === constraint.column
          ? { ...column, [database]: `${column[database]} ${constraint.clause}` }
          : column,
      );
      const target = new TARGETS[database]({ ...context, table: { ...table, columns } });
      const bad = { count: 0 };
      await writeFile(sandbox.path(INPUT), csvChunks(withBadRows(table, constraint, bad), rows));
      await writeFile(sandbox.path(PARENTS), ['qty', ...Array(1000).keys()].join('\n'));
      const parent = target.location.replace(/#\w+$/, '#quantities');
      const fillParent = (): Promise<string> =>
        sandbox.run(
          windlassCopy(PARENTS, parent, '--mode', 'merge', '--key', 'qty', '--out', 'types.qty=int'),
        );
      await fillParent();
      return {
        windlass: windlassCopy(INPUT, target.location, '--rejects', REJECTS),
        peer: windlassCopy(csvFile(table), target.location),
        async reset() {
          await rm(sandbox.path(REJECTS), { force: true });
          await target.create();
          // That has made a new file.
          if (database === 'sqlite') await fillParent();
        },
        async fingerprint(side) {
          const rejected =
            side === 'peer'
              ? bad.count
              : (await readFile(sandbox.path(REJECTS), 'utf8')).split('\n').length - 1;
          return `${rejected} rejected, ${await target.fingerprint()}`;
        },
      };
    },
  };
}

function withBadRows(table: Table, constraint: Constraint, bad: { count: number }): Table {
  return {
    ...table,
    *lines(rows: number): Generator<string> {
      const below = seededRandom(49);
      for (const line of table.lines(rows)) {
        yield line;
        if (below(GOOD_ROWS_PER_BAD) > 0) continue;
        bad.count++;
        yield constraint.spoil(line);
      }
    },
  };
}
