import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { hadoopStore } from '../../../../dist/drivers/stores/hadoop/store.js';
import { refuses } from '../../../support/assertions.js';
import { assertFailed, runCopy } from '../../../support/processes.js';
import { useScratch } from '../../../support/scratch.js';
import { context, program } from './support.js';

describe('the choice of a hadoop command', () => {
  const scratch = useScratch();
  const failing = (name, script = `echo 'ls: this is ${name}' >&2`) =>
    program(scratch, name, `${script}; exit 1`);

  it("is the option, Asakusa's own, HADOOP_CMD, HADOOP_HOME, then PATH [long]", async () => {
    mkdirSync(scratch.path('asakusa/hadoop/lib'), { recursive: true });
    const env = { PATH: `${scratch.path('path')}:${process.env.PATH}`, JAVA_CMD: failing('java') };
    const args = ['hdfs:///in.csv', '-'];
    failing('path/hadoop');
    failing('home/bin/hadoop');
    for (const [name, prefer] of [
      ['path/hadoop', () => {}],
      ['home/bin/hadoop', () => (env.HADOOP_HOME = scratch.path('home'))],
      ['command', () => (env.HADOOP_CMD = failing('command'))],
      ['java', () => (env.ASAKUSA_HOME = scratch.path('asakusa'))],
      ['option', () => args.push('--in', `env.HADOOP_CMD=${failing('option')}`)],
    ]) {
      prefer();
      assertFailed(await runCopy(args, scratch, { env }), 1, new RegExp(`in.csv: this is ${name}$`, 'm'));
    }
  });

  const open = (env, path = '/a') => hadoopStore('hdfs://', { env }).open(path, context);

  it('names a program that is missing', () =>
    refuses(open({ HADOOP_CMD: scratch.path('none') }), {
      code: 'USAGE',
      message: /no program .*none; set/,
    }));

  it('finds the cause among logs and a stack trace', async () => {
    const said = String.raw`WARN x\n-ls: Fatal internal error\njava.lang.RuntimeException: no ticket\n\tat a.B\nbye\n`;
    await refuses(open({ HADOOP_CMD: failing('hadoop', `printf '${said}' >&2`) }), {
      code: 'IO',
      message: 'cannot read hdfs:///a: java.lang.RuntimeException: no ticket',
    });
  });

  it('refuses what cannot be said to it', async () => {
    await refuses(() => open({ 'A;B': '' }), { code: 'USAGE', message: /variable "A;B"/ });
    await refuses(open({}, '/a:b'), { code: 'USAGE', message: /has a colon/ });
    const refusalOf = (path) => hadoopStore('hdfs://', {}).refusalOf(path);
    for (const path of ['/a\nb', '/.a.crc', `/${'x'.repeat(246)}`]) assert.match(refusalOf(path), /^has a/);
    assert.equal(refusalOf(`/${'x'.repeat(245)}`), undefined);
  });
});
