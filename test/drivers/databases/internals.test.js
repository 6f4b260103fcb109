// What the drivers assume of their libraries beyond the public interface. Run this before raising a pinned version.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { createConnection } from 'mysql2';
import { Client, Connection } from 'pg';
import { to } from 'pg-copy-streams';
import { socketOf, takeRows, watchPackets } from '../../../dist/drivers/databases/mysql/internals.js';
import { DataRows } from '../../../dist/drivers/databases/postgres/data-rows.js';
import { mergeMessages } from '../../../dist/drivers/databases/postgres/merge-messages.js';
import { describeWith } from '../../support/servers.js';

const ORIGIN = { name: 'query', unit: 'row' };

const textsOf = (batch) => Array.from({ length: batch.rows * batch.width }, (_, at) => batch.text(2 * at));

describeWith('postgres', "pg's internals", ({ host, port, user, password, database }) => {
  let client;

  beforeEach(async () => {
    client = new Client({ host, port, user, password, database, ssl: false });
    await client.connect();
  });
  afterEach(() => client.end());

  it("let DataRows take the place of the socket's only listener, and give it back", async () => {
    const { stream } = client.connection;
    assert.equal(stream.listenerCount('data'), 1);
    const taken = new DataRows(stream, 2, ORIGIN);
    const { rows } = await client.query({ text: "VALUES ('a', NULL), ('', 'b')", rowMode: 'array' });
    taken.end();
    assert.deepEqual(rows, [[], []]);
    assert.deepEqual(taken.batches.map(textsOf), [['a', null, '', 'b']]);
    assert.deepEqual((await client.query('SELECT 1 AS one')).rows, [{ one: 1 }]);
  });

  it('let mergeMessages join the rows of a COPY', async () => {
    const copy = to('COPY (SELECT 1 FROM generate_series(1, 50000)) TO STDOUT', { objectMode: true });
    const text = (await client.query(mergeMessages(copy)).toArray()).join('');
    assert.ok(text.includes('\n\r\r\r\r\r1\n'));
    assert.ok(text.replaceAll('\r\r\r\r\r', '') === '1\n'.repeat(50_000));
  });

  it('have what a cancel request needs', async () => {
    const { rows } = await client.query('SELECT pg_backend_pid() AS pid');
    assert.equal(client.processID, rows[0].pid);
    assert.equal(typeof client.secretKey, 'number');
    assert.equal(typeof new Connection().cancel, 'function');
  });
});

describeWith('mysql', "mysql2's internals", ({ host, port, user, password }) => {
  let connection;

  beforeEach(async () => {
    connection = createConnection({ host, port, user, password, ssl: { rejectUnauthorized: false } });
    await once(connection, 'connect');
  });
  afterEach(() => connection.destroy());

  it('show the socket', () => assert.ok(socketOf(connection) instanceof Socket));

  it("let takeRows read a query's rows and its count of warnings", async () => {
    const rows = [];
    const query = connection.query("SELECT repeat('a', 300), NULL, CAST('1x' AS SIGNED)");
    let warnings;
    takeRows(
      query,
      (buffer, start, end) => rows.push(buffer.toString('latin1', start, end)),
      (count) => (warnings = count),
    );
    await once(query, 'end');
    // Each cell follows its length, and 0xfb is NULL.
    assert.deepEqual([rows, warnings], [[`\xfc\x2c\x01${'a'.repeat(300)}\xfb\x011`], 1]);
  });

  it('let watchPackets see the answer', async () => {
    const packets = [];
    const query = connection.query("SELECT concat('mar', 'ker')");
    watchPackets(query, (text) => packets.push(text));
    await once(query, 'end');
    assert.ok(packets.includes('\x06marker'));
  });
});

// sqlserver/connecting.test.js tests the use of tedious's internals, against a server that has no TLS.

describe("oracledb's internals", () => {
  // The socket exists only on a connection to a real server, so this looks for each step of its path in the source.
  for (const [file, assignment] of [
    ['oracledb.js', 'conn._impl = '],
    ['thin/connection.js', 'this.nscon = '],
    ['thin/sqlnet/networkSession.js', 'this.ntAdapter = '],
    ['thin/sqlnet/ntTcp.js', 'this.stream = '],
  ]) {
    it(`lead to the socket through ${file}`, () => {
      const source = readFileSync(new URL(`lib/${file}`, import.meta.resolve('oracledb')), 'utf8');
      assert.ok(source.includes(assignment));
    });
  }
});
