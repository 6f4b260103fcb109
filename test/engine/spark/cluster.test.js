import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { until } from '../../support/assertions.js';
import { usePostgres } from '../../support/postgres.js';
import { assertFailed, assertSucceeded, start, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';
import { describeWith } from '../../support/servers.js';
import { context, put, rootOf, storeOf } from '../../drivers/stores/webhdfs/support.js';
import {
  activeApplications,
  APPLICATION_MS,
  clusterCommands,
  clusterFiles,
  commandOf,
  heldTask,
  holdingTransform,
  isRunning,
  lineageOf,
  startOnSpark,
} from './support.js';

const ROWS = 6000;
const AWS_KEYS = { AWS_ACCESS_KEY_ID: 'key-id-of-the-test', AWS_SECRET_ACCESS_KEY: 'secret-of-the-test' };

const IDS = Array.from({ length: ROWS }, (_, at) => at + 1);
/** Each record has two lines. */
const CSV = `id,note\n${IDS.map((id) => `${id},"row\n${id}"\n`).join('')}`;

describeWith(['spark', 'postgres', 'hdfs'], 'Spark', function (spark, server, hdfs) {
  this.timeout(APPLICATION_MS);
  const scratch = useScratch();
  const postgres = usePostgres(server);
  const store = storeOf(hdfs);
  const folder = `/spark-${process.pid}`;
  const namesIn = async (path) => (await store.list(path, { depth: 1 }, context)).map(({ name }) => name);
  const hasNoApplication = async () => (await activeApplications(spark)).length === 0;
  const failedTasks = () => clusterFiles(spark).match(/"Reason":"ExceptionFailure"/g)?.length ?? 0;

  function assertNoSecret(text) {
    for (const secret of [server.password, ...Object.values(AWS_KEYS)])
      assert.ok(!text.includes(secret), secret);
  }

  it('moves one snapshot of a table to HDFS exactly once, though an executor is killed, and shows no secret', async () => {
    await postgres.exec(
      `CREATE TABLE t AS SELECT id, E'row\\n' || id AS note FROM generate_series(1, ${ROWS}) id; ANALYZE t`,
    );
    const transfer = {
      importer: postgres.location('t'),
      exporter: `${rootOf(hdfs)}${folder}/out/t-*.csv.gz`,
      transform: holdingTransform(scratch, ROWS / 2),
      engine: 'spark',
      master: spark.master,
      splitBytes: 50_000,
    };
    const job = scratch.write('job.json', JSON.stringify({ transfers: { t: transfer } }));
    const run = start(
      [...WINDLASS, 'run', job],
      scratch,
      { ...spark.variables, ...AWS_KEYS },
      APPLICATION_MS,
    );

    const task = await heldTask(scratch, run);
    const commands = clusterCommands(spark).join('\n');
    assert.match(commands, /SparkSubmit/);
    assert.match(commands, /executor\.js/);
    assertNoSecret(commands);
    await postgres.exec('DELETE FROM t');
    const executor = lineageOf(task).find((pid) => commandOf(pid).includes('CoarseGrainedExecutorBackend'));
    process.kill(executor, 'SIGKILL');
    await until(() => !isRunning(task), 'the task has ended');

    const ended = await run.ended;
    assertSucceeded(ended);
    const names = (await namesIn(`${folder}/out`)).toSorted();
    assert.ok(names.length > 2, names.join());
    assert.deepEqual(
      names,
      names.map((_name, at) => `t-000${at}.csv.gz`),
    );
    await copy(transfer.exporter, scratch.path('all.csv'));
    assert.equal(scratch.read('all.csv'), CSV);
    const files = clusterFiles(spark);
    assert.match(files, /"Reason":"ExecutorLostFailure"/);
    assertNoSecret(files + ended.stdout + ended.stderr);
  });

  it('moves a file from HDFS to a table, and gives a bad row its true line without failing its task', async () => {
    await put(store, `${folder}/in/t.csv`, CSV.replace('\n5000,', '\nfive thousand,'));
    await postgres.exec('CREATE TABLE t (id integer, note text)');
    const failedBefore = failedTasks();
    const ends = [
      `${rootOf(hdfs)}${folder}/in/t.csv`,
      postgres.location('t').replace(`:${server.password}`, ''),
    ];
    const flags = '--mode append --split-bytes 25000 --rejects bad.jsonl --json'.split(' ');
    const ended = await startOnSpark(spark, [...ends, ...flags], scratch, { PGPASSWORD: server.password })
      .ended;

    assertSucceeded(ended);
    assert.equal(ended.stdout, '');
    const { read, written, rejected, splits } = JSON.parse(ended.stderr);
    assert.deepEqual({ read, written, rejected }, { read: ROWS, written: ROWS - 1, rejected: 1 });
    assert.ok(splits > 2, `${splits} splits`);
    assert.equal(JSON.parse(scratch.read('bad.jsonl')).line, 10_000);
    assert.deepEqual(
      await postgres.query('SELECT id, note FROM t ORDER BY ctid'),
      IDS.filter((id) => id !== 5000).map((id) => [`${id}`, `row\n${id}`]),
    );
    assert.equal(failedTasks(), failedBefore);
    assert.deepEqual(await namesIn(`${folder}/in`), ['t.csv']);
    assertNoSecret(clusterFiles(spark));
  });

  it('ends the application when it is killed or interrupted, and clears what the killed run left', async () => {
    const args = [scratch.write('t.csv', CSV), 'out.csv', '--transform', holdingTransform(scratch, 1)];
    const stagings = () => scratch.list().filter((name) => name.startsWith('_windlass-'));

    async function stoppedBy(signal) {
      scratch.remove('held');
      const run = startOnSpark(spark, args, scratch);
      const task = await heldTask(scratch, run);
      assert.equal(stagings().length, 1);
      run.child.kill(signal);
      const ended = await run.ended;
      await until(hasNoApplication, 'the application has ended', APPLICATION_MS);
      await until(() => !isRunning(task), 'the task has ended');
      await until(() => !clusterCommands(spark).join().includes('launcher.py'), 'spark-submit has ended');
      return ended;
    }

    await stoppedBy('SIGKILL');
    assert.equal(stagings().length, 1);
    assertFailed(await stoppedBy('SIGINT'), 130, /cancelled/);
    assert.deepEqual(scratch.list(), ['held', 'hold.mjs', 't.csv']);
  });

  it('says in one line why spark-submit refuses', async () => {
    const args = [scratch.write('t.csv', CSV), 'out.csv', '--spark-conf', 'spark.executor.memory=much'];
    assertFailed(await startOnSpark(spark, args, scratch).ended, 1, /Spark failed: Executor memory must be/);
    assert.deepEqual(scratch.list(), ['t.csv']);
  });
});
