import assert from 'node:assert/strict';
import { chmodSync, mkdirSync } from 'node:fs';
import { assertFailed, runCopy } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';

describe('The Spark engine', () => {
  const scratch = useScratch();
  const ON_SPARK = ['--engine', 'spark'];

  /** Copies with a spark-submit that fails at once. */
  function copyWith(args) {
    mkdirSync(scratch.path('bin'));
    chmodSync(
      scratch.write('bin/spark-submit', '#!/bin/sh\necho "JAVA_HOME is not set" >&2\nexit 1\n'),
      0o755,
    );
    scratch.write('a.csv', 'id\n1\n');
    return runCopy(args, scratch, { input: 'id\n1\n', env: { SPARK_HOME: scratch.folder } });
  }

  for (const [what, args, message] of [
    ['a master for threads', ['a.csv', 'b.csv', '--master', 'yarn'], /--master needs --engine spark/],
    ['settings for threads', ['a.csv', 'b.csv', '--spark-conf', 'a=b'], /--spark-conf needs --engine spark/],
    ['a resume', ['a.csv', 'b.csv', ...ON_SPARK, '--resume'], /takes no --resume/],
    ['parallel', ['a.csv', 'b.csv', ...ON_SPARK, '--parallel', '2'], /spark\.cores\.max/],
    ['a stream', ['-', 'b.csv', ...ON_SPARK], /cannot run on Spark, as a task cannot open standard input/],
    ['two tables with no staging', ['sqlite:a.db#t', 'sqlite:b.db#t', ...ON_SPARK], /needs --staging/],
    ['a table as staging', ['a.csv', 'b.csv', ...ON_SPARK, '--staging', 'sqlite:a.db'], /must name a folder/],
  ]) {
    it(`refuses ${what}`, async () => {
      assertFailed(await copyWith(args), 2, message);
      assert.deepEqual(scratch.list(), ['a.csv', 'bin']);
    });
  }

  it('says where it has looked for spark-submit [long]', async () => {
    const args = [scratch.write('a.csv', 'id\n1\n'), 'b.csv', ...ON_SPARK];
    assertFailed(await runCopy(args, scratch, { env: { PATH: scratch.folder } }), 2, /not on the PATH/);
    assertFailed(
      await runCopy(args, scratch, { env: { SPARK_HOME: scratch.folder } }),
      2,
      /where SPARK_HOME/,
    );
  });

  it('gives the cause when Spark cannot start, and leaves nothing [long]', async () => {
    assertFailed(await copyWith(['a.csv', 'b.csv', ...ON_SPARK]), 1, /Spark failed: JAVA_HOME is not set/);
    assert.deepEqual(scratch.list(), ['a.csv', 'bin']);
  });
});
