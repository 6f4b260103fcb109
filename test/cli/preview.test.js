import assert from 'node:assert/strict';
import { describeQuickOn } from '../support/databases.js';
import { assertFailed, start, WINDLASS } from '../support/processes.js';
import { MANY, numberedCsv } from '../support/records.js';
import { useScratch } from '../support/scratch.js';
import { runCommand } from '../jobs/verify/commands.js';

const bodyOf = ({ stdout }) => stdout.split('\n').slice(3, -1);

describe('preview', () => {
  const scratch = useScratch();
  const preview = (args, input) => runCommand(['preview', ...args], scratch, input);

  it('aligns wide characters and emoji, with numbers to the right [long]', async () => {
    scratch.write('a.csv', '名前,price,day\nりんご,1.50,2024-03-10\n👨‍👩‍👧,120,\ne\u0301,,2024-03-11\n');
    assert.deepEqual(await preview(['a.csv']), {
      status: 0,
      stdout: `名前      price  day
TEXT    DECIMAL  DATE
------  -------  ----------
りんご     1.50  2024-03-10
👨‍👩‍👧          120  NULL
e\u0301          NULL  2024-03-11
`,
      stderr: '3 rows.\n',
    });
  });

  it('shows every value unmistakably, and harmlessly [long]', async () => {
    const shownAs = new Map([
      [null, 'NULL'],
      ['NULL', '"NULL"'],
      ['', '""'],
      ['""', String.raw`"\"\""`],
      ['a ', '"a "'],
      ['a\r\n\tb', String.raw`"a\r\n\tb"`],
      [String.raw`a\nb`, String.raw`a\nb`],
      ['\u001b[2J\u009b\u202e\u200b', String.raw`"\u{1b}[2J\u{9b}\u{202e}\u{200b}"`],
      ['x'.repeat(1_000_000), `${'x'.repeat(39)}…`],
      ['表'.repeat(21), `${'表'.repeat(19)}…`],
    ]);
    scratch.write(
      'a.jsonl',
      [...shownAs.keys()].map((value) => `${JSON.stringify({ '\u0007': value })}\n`).join(''),
    );
    const result = await preview(['a.jsonl']);
    assert.deepEqual(bodyOf(result), [...shownAs.values()]);
    assert.ok(result.stdout.startsWith(String.raw`"\u{7}"`));
  });

  it('reads only the start of a file or a set [long]', async () => {
    scratch.write('a.csv', `${numberedCsv(MANY)}text,"never closed`);
    scratch.write('b.csv', 'other\n');
    for (const location of ['a.csv', '*.csv']) {
      const { stdout, stderr } = await preview([location, '--rows', '1']);
      assert.equal(stdout, '  id  name\nLONG  TEXT\n----  ------\n   1  name 1\n');
      assert.equal(stderr, '1 row; more follow.\n');
    }
  });

  it('does not wait for the end of a stream [long]', async () => {
    const { child, ended } = start([...WINDLASS, 'preview', '-', '--rows', '2'], scratch);
    child.stdin.write(numberedCsv(3));
    assert.deepEqual(bodyOf(await ended), ['   1  name 1', '   2  name 2']);
  });

  it('does not wait for a stream to settle a doubt [long]', async () => {
    const { child, ended } = start([...WINDLASS, 'preview', '-', '--rows', '2'], scratch);
    child.stdin.write('id;day\n1;01/02/2020\n2;03/04/2020\n');
    assert.deepEqual(bodyOf(await ended), ['   1  01/02/2020', '   2  03/04/2020']);
  });

  it('does not search a whole file for the order of its dates, as guess does [long]', async () => {
    scratch.write('a.csv', `day\n${'01/02/2020\n'.repeat(100_000)}13/02/2020\n`);
    const result = await preview(['a.csv', '--rows', '1']);
    assert.deepEqual(bodyOf(result), ['01/02/2020']);
    assert.match(result.stderr, /"day" was left as text.*date=dd\/MM\/yyyy/);
    assert.match((await runCommand(['guess', 'a.csv'], scratch)).stdout, /day : DATE/);
  });

  it('reports a bad row after the good ones, if it is among those to show [long]', async () => {
    scratch.write('m.dmdl', 'm = { a : INT; b : TEXT; };');
    for (const bad of ['2,y,z', 'two,y', '2,"y']) {
      scratch.write('a.csv', `a,b\n1,x\n${bad}\n3,z\n`);
      const result = await preview(['a.csv', '--model', 'm.dmdl']);
      assertFailed(result, 1, /a\.csv, line 3/);
      assert.deepEqual(bodyOf(result), ['  1  x']);
      assert.equal((await preview(['a.csv', '--model', 'm.dmdl', '--rows', '1'])).status, 0);
    }
  });

  it('shows a source with no rows [long]', async () => {
    assert.deepEqual(await preview(['-'], 'a\n'), {
      status: 0,
      stdout: 'a\nTEXT\n----\n',
      stderr: '0 rows.\n',
    });
    assert.deepEqual(await preview(['-'], ''), { status: 0, stdout: '', stderr: '0 rows.\n' });
  });

  it('refuses a count that it cannot show [long]', async () => {
    for (const rows of ['-1', 'ten', '10001'])
      assertFailed(await preview(['-', '--rows', rows]), 2, /0 to 10000/);
  });
});

describeQuickOn(['SQLite'], 'preview', (database) => {
  const scratch = useScratch();
  const preview = (...args) => runCommand(['preview', ...args], scratch);

  it('shows the declared types, and the rows that a condition picks', async () => {
    await database.exec('CREATE TABLE t (code varchar(3), price decimal(9,2))');
    await database.exec("INSERT INTO t VALUES ('a', 1.5), ('b', 2)");
    const { stdout } = await preview(database.location('t'), '--where', 'price > 1.75 -- dear');
    assert.equal(
      stdout,
      'code            price\nTEXT(3)  DECIMAL(9,2)\n-------  ------------\nb                2.00\n',
    );
  });

  for (const ending of ['', ' LIMIT 9000000000']) {
    it(`leaves a query of billions of rows${ending && ' with its own limit'} [long]`, async () => {
      await database.exec('CREATE TABLE t (n integer)');
      await database.exec(`INSERT INTO t VALUES ${'(7),'.repeat(99)}(7)`);
      const query = `SELECT a.n FROM t a, t b, t c, t d, t e${ending}`;
      const result = await preview(database.location(), '--query', query, '--rows', '2');
      assert.deepEqual(bodyOf(result).map(Number), [7, 7]);
      assert.equal(result.stderr, '2 rows; more follow.\n');
    });
  }
});
