import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { connectionAttributes } from '../../../../dist/drivers/databases/oracle/settings.js';
import { loadJob } from '../../../../dist/lib/windgate/load-job.js';
import { loadProfile } from '../../../../dist/lib/windgate/profile.js';
import { refuses } from '../../../support/assertions.js';
import { assertRefused, gate, intoTable, PROVIDERS, table, useSite } from '../../../windgate/site.js';

const THIN = 'jdbc:oracle:thin:';
const DESCRIPTOR =
  '(DESCRIPTION=(ADDRESS=(PROTOCOL=tcp)(HOST=db)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=shop)))';

describe('Oracle, without a server: WindGate', () => {
  const site = useSite();
  const { ASAKUSA_HOME = '' } = process.env;
  beforeEach(() => Object.assign(process.env, { ASAKUSA_HOME: site.scratch.path('asakusa') }));
  afterEach(() => Object.assign(process.env, { ASAKUSA_HOME }));

  function profile(url, keys) {
    const own = Object.entries({ url, user: 'app', password: 'hunter2', ...keys });
    const path = site.profile({
      'resource.jdbc': PROVIDERS.jdbc,
      ...Object.fromEntries(own.map(([key, value]) => [`resource.jdbc.${key}`, value])),
    });
    return loadProfile(path, assert.fail);
  }
  const resource = async (url, keys) => (await profile(url, keys)).resources.get('jdbc');

  // prettier-ignore
  for (const [address, keys, expected] of [
    ['@//db:1521/shop', { 'properties.defaultRowPrefetch': 50 }, { connectString: DESCRIPTOR, user: 'app', password: 'hunter2' }],
    ['@db/shop', {}, { connectString: DESCRIPTOR }],
    ['@db:1521:shop', {}, { connectString: DESCRIPTOR.replace('SERVICE_NAME', 'SID') }],
    [`@${DESCRIPTOR}`, { 'properties.oracle.net.encryption_client': 'accepted' }, { connectString: DESCRIPTOR }],
    ['@shop_high?TNS_ADMIN=/etc/tns', {}, { connectString: 'shop_high', configDir: '/etc/tns' }],
    ['me/"p@/+&x"@db/shop', { user: undefined, password: undefined }, { user: 'me', password: 'p@/+&x' }],
    ['me/other@db/shop', {}, { user: 'app', password: 'hunter2' }],
    ['@tcps://db/shop?wallet_location=/w', {}, { connectString: DESCRIPTOR.replace('tcp', 'tcps'), walletLocation: '/w', sslServerDNMatch: true }],
    ['@shop', { 'properties.oracle.net.wallet_location': '(SOURCE=(METHOD=file)(METHOD_DATA=(DIRECTORY=/w)))', 'properties.oracle.net.ssl_server_dn_match': 'false' }, { walletLocation: '/w', sslServerDNMatch: false }],
  ]) {
    it(`translates ${address} with ${JSON.stringify(keys)}`, async () => {
      const attributes = connectionAttributes((await resource(THIN + address, keys)).url, 60);
      assert.deepEqual({ ...attributes, ...expected }, attributes);
    });
  }

  for (const url of ['jdbc:oracle:oci:me/hunter2@shop', `${THIN}me/hunter2@ldap://db/shop,cn=x`]) {
    it(`sets ${url} aside`, async () => {
      const { kind, reason } = await resource(url);
      assert.equal(kind, 'unusable');
      assert.doesNotMatch(reason, /hunter2/);
    });
  }

  for (const [name, value] of [
    ['oracle.net.encryption_client', 'REQUIRED'],
    ['javax.net.ssl.trustStore', '/t.jks'],
  ]) {
    it(`refuses ${name}=${value}`, () =>
      refuses(resource(`${THIN}@db/shop`, { [`properties.${name}`]: value }), { message: new RegExp(name) }));
  }

  const BOTH = 'ORACLE_DIRPATH, ORACLE_PARTITION';
  for (const [url, optimizations, options, expected] of [
    [`${THIN}@db/shop`, BOTH, BOTH, true],
    [`${THIN}@db/shop`, BOTH, undefined, false],
    [`${THIN}@db/shop`, undefined, BOTH, false],
    ['jdbc:postgresql://db/shop', BOTH, BOTH, false],
  ]) {
    it(`${expected ? 'follows' : 'ignores'} the script's ${options} if ${url} allows ${optimizations}`, async () => {
      const script = site.write('script.properties', gate('p', table({ options }), intoTable({ options })));
      const call = { script, batchId: 'b', flowId: 'f', executionId: 'e', batchArguments: '' };
      const { transfers } = await loadJob(call, await profile(url, { optimizations }), assert.fail);
      const [{ options: chosen }] = transfers;
      assert.deepEqual([chosen.parallel > 1, chosen.out.directPath === true], [expected, expected]);
    });
  }

  it('runs a script with both as far as the listener [long]', async () => {
    const listener = createServer((socket) => socket.destroy());
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    await profile(`${THIN}@127.0.0.1:${listener.address().port}/shop`, { optimizations: BOTH });
    const result = await site.process(
      gate('p', table({ options: BOTH }), intoTable({ options: BOTH, table: 'COPY' })),
    );
    listener.close();
    assertRefused(result, /cannot connect to oracle:.*#PARCEL/);
    assert.doesNotMatch(result.stderr, /hunter2/);
  });
});
