import assert from 'node:assert/strict';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeEachMysql } from '../../../support/databases.js';
import { readAll, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

describeEachMysql('connecting', (db) => {
  const scratch = useScratch();
  const variable = async (name) => (await db.query(`SELECT @@${name}`))[0][0];

  async function isEncrypted(parameters, url = db.url) {
    const query = `SELECT variable_value AS cipher FROM ${db.isMariaDb ? 'information' : 'performance'}_schema.session_status WHERE variable_name = 'Ssl_cipher'`;
    const [{ cipher }] = await readAll(`${url}?${parameters}`, { query });
    return cipher !== '';
  }

  it('uses TLS if the server has it, and does without only where that is allowed', async () => {
    const hasTls = (await db.query("SHOW VARIABLES LIKE 'ssl_cert'"))[0][1] !== '';
    assert.equal(await isEncrypted(''), hasTls);
    assert.equal(await isEncrypted('ssl-mode=disabled'), false);
    if (hasTls) assert.equal(await isEncrypted('ssl-mode=REQUIRED'), true);
    else await refuses(isEncrypted('ssl-mode=REQUIRED'), { code: 'CONNECTION' });
  });

  if (!db.isMariaDb) {
    it("verifies the server's certificate on request", async () => {
      const own = `ssl-ca=${join(await variable('datadir'), 'ca.pem')}`;
      const other = `ssl-ca=${scratch.write('other.pem', rootCertificates[0])}`;
      assert.equal(await isEncrypted(own), true);
      await refuses(isEncrypted(other), { code: 'CONNECTION', message: /certificate/ });
      const named = db.url.replace('127.0.0.1', 'localhost');
      await refuses(isEncrypted('ssl-mode=VERIFY_CA', named), { code: 'CONNECTION', message: /certificate/ });
      await refuses(isEncrypted('ssl-mode=VERIFY_CA'), { code: 'USAGE', message: /ssl-ca=FILE/ });
      await refuses(isEncrypted(`${own}&ssl-mode=VERIFY_IDENTITY`, named), {
        code: 'CONNECTION',
        message: /does not match/,
      });
    });
  }

  it('goes through a socket', async () => {
    assert.equal(await isEncrypted(`socket=${await variable('socket')}`), false);
  });

  it('refuses unknown parameters and a wrong password, which it does not show', async () => {
    for (const parameters of ['sslmode=require', 'ssl-mode=always'])
      await refuses(isEncrypted(parameters), { code: 'USAGE' });
    const wrong = Object.assign(new URL(db.url), { password: 'mistyped' }).href;
    await refuses(isEncrypted('', wrong), { code: 'CONNECTION', message: /^(?!.*mistyped).*Access denied/ });
  });

  it("takes the database from the table's name", async () => {
    const server = db.url.replace(/\/\w+$/, '');
    await refuses(readAll(`${server}#t`), { code: 'USAGE', message: /no database/ });
    const location = `${server}#${db.database}.t`;
    await writeAll(location, [{ id: 1n }, { id: 2n }], { mode: 'merge', key: ['id'] });
    await writeAll(location, [{ id: 1n }], { mode: 'delete' });
    assert.deepEqual(await readAll(location), [{ id: 2n }]);
  });

  it('serves no local file that the server asks for', async () => {
    await db.setGlobals({ local_infile: 'ON' });
    await db.exec('CREATE TABLE t (v TEXT); CREATE TABLE taken (v TEXT) ENGINE=MyISAM');
    const sql = `LOAD DATA LOCAL INFILE '${scratch.write('private.txt', 'private\n')}' INTO TABLE taken`;
    const source = scratch.write('in.csv', 'v\nrow\n');
    for (const out of [{ before: sql }, { after: sql }])
      await refuses(copy(source, db.location('t'), { out: { ...out, mode: 'append', atomic: false } }), {
        code: 'COMMIT_UNKNOWN',
      });
    await refuses(readAll(db.location(), { query: sql }), { message: /./ });
    assert.deepEqual(await db.query('SELECT * FROM taken'), []);
  });
});
