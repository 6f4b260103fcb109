import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { newWorkTable } from '../../../../dist/drivers/databases/oracle/work-tables.js';
import { assertCounts, assertWarnings, refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { column, ora, URL, useFakeServer } from './fake-server.js';

const ID = column('ID', 'NUMBER', { precision: 9, scale: 0, nullable: 'N' });
const NAME = column('NAME', 'VARCHAR2', { length: 9 });
const INSERT = 'INSERT INTO "APP"."T" ("ID", "NAME") VALUES (:1, :2)';
const LOCK = 'LOCK TABLE "APP"."T" IN EXCLUSIVE MODE';
const SAVEPOINT = 'SAVEPOINT windlass';
const STAGE =
  'CREATE GLOBAL TEMPORARY TABLE WORK ("ID" NUMBER(9,0), "NAME" VARCHAR2(9 BYTE), "WINDLASS_ROW" NUMBER(18,0), "WINDLASS_LINE" NUMBER(18,0), PRIMARY KEY ("WINDLASS_ROW")) ON COMMIT PRESERVE ROWS';
const UNSTAGE =
  "BEGIN EXECUTE IMMEDIATE 'TRUNCATE TABLE WORK'; EXECUTE IMMEDIATE 'DROP TABLE WORK PURGE'; END;";

describe('Oracle, without a server: writing', () => {
  const server = useFakeServer();
  const scratch = useScratch();
  const load = (csv, out, options) => copy(scratch.write('in.csv', csv), `${URL}#t`, { out, ...options });
  const sent = () => server.inserts.map(({ rows }) => rows);
  const rejects = () =>
    scratch
      .read('bad.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  beforeEach(() => server.on(/count\(\*\)/, [['0']]));

  describe('a table that exists', () => {
    beforeEach(() => server.hasTable([ID, NAME], ['ID']));

    it('appends arrays of batchPutUnit rows, and commits once', async () => {
      assertCounts(await load('id,Name\n1,a\n2,\n3,c\n', { mode: 'append', batchPutUnit: 2 }), 3);
      assert.deepEqual(server.statements(), [SAVEPOINT, INSERT, INSERT, 'COMMIT', '(rollback)']);
      // prettier-ignore
      assert.deepEqual(sent(), [[['1', 'a'], ['2', null]], [['3', 'c']]]);
      assert.ok(server.inserts.every(({ autoCommit }) => autoCommit === false));
    });

    for (const out of [{ mode: 'truncate' }, { clearSql: 'TRUNCATE TABLE t' }]) {
      it(`empties it by DELETE for ${JSON.stringify(out)}`, async () => {
        await load('id,name\n1,a\n', out);
        assert.deepEqual(server.statements(), [
          LOCK,
          'DELETE FROM "APP"."T"',
          SAVEPOINT,
          INSERT,
          'COMMIT',
          '(rollback)',
        ]);
      });
    }

    it('deletes nothing that a row of another table points at', async () => {
      server.on(/delete_rule/, [['APP', 'CHILD', 'FK', 'CASCADE', 'T_ID', 'ID']]);
      server.on(/FROM "APP"."CHILD" WHERE "T_ID" IS NOT NULL/, [['1']]);
      await refuses(load('id,name\n1,a\n', { mode: 'truncate' }), { code: 'UNSAFE', message: /CHILD/ });
      assert.deepEqual(server.statements(), [LOCK, '(rollback)']);
    });

    it('refuses SQL that would commit, and splits none inside its own quotes', async () => {
      await refuses(load('id\n1\n', { mode: 'append', before: 'DROP INDEX i' }), { code: 'UNSAFE' });
      const update = "UPDATE log SET a = q'[it's;]', b = Q'!;'!'";
      await load('id\n1\n', { mode: 'append', after: `${update}; -- ;\nDELETE FROM log` });
      assert.deepEqual(server.statements().slice(-4, -2), [update, 'DELETE FROM log']);
    });

    it('merges from a staging table, which is made before the lock and dropped after the commit', async () => {
      await load('id,name\n1,a\n', { mode: 'merge' });
      const statements = server.statements().filter((sql) => !/^SELECT|^SAVEPOINT/.test(sql));
      assert.deepEqual(statements.toSpliced(4, 1), [
        STAGE,
        'INSERT INTO WORK ("ID", "NAME", "WINDLASS_ROW", "WINDLASS_LINE") VALUES (:1, :2, :3, :4)',
        'COMMIT',
        LOCK,
        'COMMIT',
        '(rollback)',
        UNSTAGE,
      ]);
      assert.match(
        statements[4],
        /^MERGE INTO "APP"."T" target USING \(SELECT .*\) given ON \(target."ID" = given."ID"\) WHEN MATCHED THEN UPDATE SET target."NAME" = given."NAME"$/,
      );
      assert.doesNotMatch(server.log.join('\n'), /\bAS (?:given|target|ranked)\b|\bLIMIT\b|RELEASE/);
    });

    it('deletes by key', async () => {
      await load('id\n1\n', { mode: 'delete' });
      assert.match(server.log.join('\n'), /^DELETE FROM "APP"."T" WHERE \("ID"\) IN \(SELECT /m);
    });

    it('rolls back before it drops the staging table, as that commits', async () => {
      server.on(/^MERGE/, ora(1653, 'unable to extend table'));
      await refuses(load('id,name\n1,a\n', { mode: 'merge' }), {
        code: 'DATABASE',
        message: /extend table$/,
      });
      assert.match(server.statements().slice(-3).join('\n'), /^MERGE .*\n\(rollback\)\nBEGIN .*DROP/);
    });

    it('drops nothing if the rollback fails', async () => {
      server.on(/^MERGE|^\(rollback/, ora(1013));
      await refuses(load('id,name\n1,a\n', { mode: 'merge' }), { code: 'DATABASE' });
      assert.equal(server.statements().at(-1), '(rollback)');
    });

    it('drops the work tables of dead runs alone', async () => {
      const running = newWorkTable();
      const old = running.split('_').with(4, '1').join('_');
      server.on(
        /^SELECT owner, table_name/,
        [running, `${old}_0`, 'WINDLASS_NOTES'].map((name) => ['APP', name]),
      );
      await load('id\n1\n', { mode: 'delete' });
      assert.deepEqual(
        server.log.filter((sql) => sql.startsWith('DROP')),
        [`DROP TABLE "APP"."${old}_0" PURGE`],
      );
    });

    it('names the row that the server refuses, or sets it aside', async () => {
      server.on(/^INSERT/, (rows) => {
        const offset = rows.findIndex(([id]) => id === '4');
        return offset < 0 ? [] : [Object.assign(ora(1, 'unique constraint violated'), { offset })];
      });
      const csv = 'id,name\n1,""\n2,b\n3,c\n4,d\n5,e\n';
      const out = { mode: 'append', batchPutUnit: 2 };
      await refuses(load(csv, out), { code: 'CONSTRAINT', line: 5 });
      assert.ok(!server.log.includes('COMMIT'));
      const summary = await load(csv, out, { rejects: scratch.path('bad.jsonl') });
      assert.deepEqual([summary.written, rejects().map(({ text }) => text)], [4, ['4,d']]);
      assertWarnings(summary, /"name": an empty value became NULL.*\(1 value\)/);
    });

    it('refuses empty text in a key', () =>
      refuses(load('id,name\n1,""\n', { mode: 'merge', key: ['name'] }), {
        code: 'BAD_VALUE',
        line: 2,
        column: 'name',
      }));

    it('cannot tell the outcome of a commit that lost its connection', async () => {
      server.on(
        /^COMMIT/,
        Object.assign(new Error('NJS-500: closed\nORA-03113: end-of-file'), { code: 'NJS-500' }),
      );
      await refuses(load('id\n1\n', { mode: 'append' }), { code: 'COMMIT_UNKNOWN' });
    });

    it('interrupts a statement when it is cancelled, and never commits', async () => {
      const controller = new AbortController();
      server.on(
        /^LOCK/,
        () =>
          new Promise((_, reject) => {
            server.on(/^\(break/, () => reject(ora(1013)));
            controller.abort();
          }),
      );
      await refuses(load('id\n1\n', { mode: 'truncate' }, { signal: controller.signal }), {
        code: 'ABORTED',
      });
      assert.deepEqual(server.statements(), [LOCK, '(break)', '(rollback)']);
    });

    it('gives up on a silent connection whose session is not at work', async () => {
      server.on(/^LOCK/, () => new Promise(() => {}));
      await refuses(load('id\n1\n', { mode: 'truncate', timeout: 0.2 }), {
        code: 'CONNECTION',
        message: /silent/,
      });
      assert.match(server.log.join('\n'), /gv\$session/);
    });

    describe('by the direct path', () => {
      const out = { mode: 'truncate', directPath: true, batchPutUnit: 1 };

      it('commits to the staging table alone', async () => {
        await load('id,name\n1,a\n2,b\n', out);
        const statements = server.statements().filter((sql) => !/^SELECT|^SAVEPOINT/.test(sql));
        assert.deepEqual(statements.map((sql) => sql.replace(/ \(.*/, '')).slice(1, -2), [
          'INSERT /*+APPEND_VALUES*/ INTO WORK',
          'COMMIT',
          LOCK,
          'DELETE FROM "APP"."T"',
          'INSERT INTO "APP"."T"',
          'COMMIT',
        ]);
        assert.deepEqual(
          server.inserts.map(({ autoCommit, batchErrors }) => [autoCommit, batchErrors]),
          [[true, false]],
        );
      });

      it('finds a bad row, and commits each other once', async () => {
        const committed = [];
        server.on(/APPEND_VALUES/, (rows) => {
          if (rows.some(([id]) => id === '2'))
            throw ora(12_899, 'value too large for column "APP"."WORK"."NAME"');
          committed.push(...rows.map(([id]) => id));
          return [];
        });
        await load('id,name\n1,a\n2,b\n3,c\n', out, { rejects: scratch.path('bad.jsonl') });
        assert.deepEqual(committed, ['1', '3']);
        assert.deepEqual(
          rejects().map(({ line, code, column: name }) => [line, code, name]),
          [[3, 'BAD_VALUE', 'name']],
        );
        assert.match(server.log.join('\n'), /^ROLLBACK\nSAVEPOINT windlass\nROLLBACK TO SAVEPOINT/m);
      });
    });
  });

  describe('a new table', () => {
    it('is filled under another name, with plain names in upper case', async () => {
      await load('ID,name,Net Price\n1,a,1.50\n', { key: ['ID'] });
      assert.deepEqual(server.statements(), [
        'COMMIT',
        'CREATE TABLE "APP"."WORK" ("ID" NUMBER(19,0) CHECK ("ID" BETWEEN -9223372036854775808 AND 9223372036854775807) NOT NULL, "NAME" VARCHAR2(4000 CHAR), "Net Price" NUMBER(38,2), PRIMARY KEY ("ID"))',
        SAVEPOINT,
        'INSERT INTO "APP"."WORK" ("ID", "NAME", "Net Price") VALUES (:1, :2, :3)',
        'COMMIT',
        'ALTER TABLE "APP"."WORK" RENAME TO "T"',
        '(rollback)',
        'DROP TABLE "APP"."WORK" PURGE',
      ]);
    });

    it('refuses a name that would end its quotes', async () => {
      await refuses(load('"a"" NUMBER, ""b"\n1\n'), { code: 'USAGE', message: /double quote/ });
      assert.deepEqual(server.statements(), ['(rollback)']);
    });
  });

  describe('values', () => {
    const write = (type, sizes, text) => {
      server.hasTable([column('V', type, sizes)]);
      return load(`v\n${text}\n`, { mode: 'append' });
    };
    const digits = (count) => '123456789'.repeat(5).slice(0, count);

    // prettier-ignore
    for (const [type, sizes, text, bound, bindType = 'VARCHAR'] of [
      ['NUMBER', {}, digits(40), digits(40)],
      ['NUMBER', {}, `0.${digits(40)}`, `0.${digits(40)}`],
      ['NUMBER', { precision: 19, scale: 0 }, '9007199254740993', '9007199254740993'],
      ['NUMBER', { precision: 5, scale: -2 }, '1200', '1200'],
      ['BINARY_DOUBLE', {}, '5e-324', 5e-324, 'BINARY_DOUBLE'],
      ['BINARY_FLOAT', {}, 'NaN', NaN, 'BINARY_FLOAT'],
      ['BOOLEAN', {}, 'true', '1'],
      ['DATE', {}, '0001-01-01', '0001-01-01 00:00:00'],
      ['TIMESTAMP(9)', {}, '2024-03-10T02:30:00.123456789', '2024-03-10 02:30:00.123456789'],
      ['TIMESTAMP(6) WITH LOCAL TIME ZONE', {}, '2024-03-10 02:30:00+09', '2024-03-09 17:30:00.0 +00:00'],
      ['RAW', { length: 2 }, '\\x00ff', Buffer.of(0, 255), 'RAW'],
      ['BLOB', {}, `\\x${'00'.repeat(2001)}`, Buffer.alloc(2001), 'BLOB'],
      ['NVARCHAR2', { length: 3 }, '表😀', '表😀', 'NVARCHAR'],
      ['NCLOB', {}, '表'.repeat(334), '表'.repeat(334), 'NCLOB'],
      ['CLOB', {}, 'x'.repeat(4001), 'x'.repeat(4001), 'CLOB'],
    ]) {
      it(`sends ${text.slice(0, 45)} to ${type} as ${bindType}`, async () => {
        await write(type, sizes, text);
        assert.deepEqual([sent(), server.inserts[0].bindDefs[0].type.name], [[[[bound]]], `DB_TYPE_${bindType}`]);
      });
    }

    // prettier-ignore
    for (const [type, sizes, text, message] of [
      ['NUMBER', {}, `1.${digits(39)}`, /more digits/],
      ['NUMBER', {}, '1e126', /out of the range/],
      ['NUMBER', {}, '1e-131', /out of the range/],
      ['NUMBER', { precision: 4, scale: 0 }, '10000', /9999/],
      ['NUMBER', { precision: 5, scale: 2 }, '1.005', /decimal places/],
      ['FLOAT', { precision: 5 }, '123', /more digits/],
      ['DATE', {}, '2024-01-01 00:00:00.5', /digits after the seconds/],
      ['DATE', {}, '1582-10-10', /calendar lacks/],
      ['INTERVAL DAY(2) TO SECOND(1)', {}, '+01 00:00:00.25', /digits after the seconds/],
      ['VARCHAR2', { length: 5 }, '表示', /6 bytes/],
      ['JSON', {}, `[${digits(41)}]`, /would round/],
      ['XMLTYPE', {}, '<a/>', /cannot be written/],
    ]) {
      it(`refuses ${text} for ${type}`, async () => {
        await refuses(write(type, sizes, text), { code: 'BAD_VALUE', line: 2, message });
        assert.deepEqual(sent(), []);
      });
    }

    it('sends only the long rows as LOBs, in their order', async () => {
      await write('CLOB', {}, `a\nb\n${'c'.repeat(5000)}\nd`);
      assert.deepEqual(
        server.inserts.map(
          ({ rows, bindDefs }) => `${rows.map(([text]) => text[0]).join('')} ${bindDefs[0].type.name}`,
        ),
        ['ab DB_TYPE_VARCHAR', 'c DB_TYPE_CLOB', 'd DB_TYPE_VARCHAR'],
      );
    });

    it('warns that an identity does not follow the given ids', async () =>
      assertWarnings(await write('NUMBER', { identity: 'YES' }, '1'), /ids were loaded into column "v"/));

    it("refuses a character that the database's set would replace, but not in a national column", async () => {
      server.hasCharset('JA16SJIS');
      server.on(/^SELECT :text/, ({ text }) => [[text.replace('😀', '??').replace('\u00a0', ' ')]]);
      await refuses(write('VARCHAR2', { length: 9 }, '表\na😀'), {
        code: 'BAD_VALUE',
        line: 3,
        column: 'v',
        message: /U\+1F600.*JA16SJIS/,
      });
      await refuses(write('CLOB', {}, '表\n示\na\u00a0b'), { line: 4, message: /U\+00A0/ });
      assertCounts(await write('NVARCHAR2', { length: 9 }, '😀'), 1);
    });
  });
});
