import assert from 'node:assert/strict';
import { parseServerUrl } from '../../dist/lib/core/contracts/server-url.js';
import { loadProfile } from '../../dist/lib/windgate/profile.js';
import { assertWarnings, refuses } from '../support/assertions.js';
import { useScratch } from '../support/scratch.js';
import { properties, PROVIDERS } from './site.js';

const PG = 'jdbc:postgresql://db/shop';
const MYSQL = 'jdbc:mysql://db/shop';
const MARIADB = 'jdbc:mariadb://db/shop';

describe('WindGate profiles', () => {
  const scratch = useScratch();
  const { WINDGATE_OPTS = '' } = process.env;
  before(() =>
    Object.assign(process.env, {
      WINDGATE_OPTS: '-Xmx1g -Duser.timezone=JST',
      PROFILE_TEST_SECRET: 'hunter2',
    }),
  );
  after(() => Object.assign(process.env, { WINDGATE_OPTS, PROFILE_TEST_SECRET: '' }));

  async function load(contents) {
    const warnings = [];
    const isRaw = typeof contents === 'string' || Buffer.isBuffer(contents);
    const path = scratch.write('night.properties', isRaw ? contents : properties(contents));
    return { ...(await loadProfile(path, (message) => warnings.push(message))), warnings };
  }

  async function jdbc(url, keys = {}) {
    const own = Object.entries({ url, ...keys }).map(([key, value]) => [`resource.db.${key}`, value]);
    const { resources, warnings } = await load({ 'resource.db': PROVIDERS.jdbc, ...Object.fromEntries(own) });
    return { ...resources.get('db'), warnings };
  }

  describe('values', () => {
    const head = `resource.local=${PROVIDERS.local}\nresource.local.basePath`;
    for (const [title, text, expected] of [
      ['raw UTF-8', `${head}=/売上`, '/売上'],
      ['a BOM', `\uFEFF${head}=/a`, '/a'],
      ['ISO-8859-1', Buffer.from(`${head}=/café`, 'latin1'), '/café'],
      ['escapes', `${head}=/\\u58f2\\:x`, '/売:x'],
      ['a colon, and blanks', `${head} :  /a  `, '/a'],
      ['a wide space', `${head}=/a\u3000`, '/a\u3000'],
      ['a line continued by CRLF', `${head}=\\\r\n  /a\\\r\n  b\r\n`, '/ab'],
      ['a repeated key', `${head}=/a\n${head}=/b`, '/b'],
      ['the name of the profile', `${head}=/\${WINDGATE_PROFILE}`, '/night'],
      ['a default', `${head}=\${PROFILE_TEST_UNSET-/a-b}/$HOME`, '/a-b/$HOME'],
    ]) {
      it(`reads ${title}`, async () =>
        assert.equal((await load(text)).resources.get('local').basePath, expected));
    }
  });

  const retryable = { 'process.basic': PROVIDERS.retryable, 'process.basic.component': PROVIDERS.basic };
  for (const [keys, expected] of [
    [{}, [1, undefined, undefined]],
    [{ 'core.maxThreads': 3 }, [3, undefined, undefined]],
    [{ 'core.maxThreads': 3, 'core.maxProcesses': 4 }, [4, undefined, undefined]],
    [{ ...retryable, 'process.basic.retryCount': 2 }, [1, 2, 0]],
    [{ ...retryable, 'process.basic.retryCount': 1, 'process.basic.retryInterval': 7 }, [1, 1, 7]],
  ]) {
    it(`gives the processes, retries and interval ${expected.join()}`, async () => {
      const { maxProcesses, retryCount, retryInterval, warnings } = await load(keys);
      assert.deepEqual([maxProcesses, retryCount, retryInterval, warnings], [...expected, []]);
    });
  }

  const local = { 'resource.local': PROVIDERS.local, 'resource.local.basePath': '/a' };
  for (const [keys, message] of [
    [{ 'core.maxProcesses': 0 }, /night\.properties: core\.maxProcesses must be a whole number from 1/],
    [retryable, /process\.basic\.retryCount is required/],
    [{ 'process.basic': PROVIDERS.basic.slice(0, -1) }, /did you mean .*BasicProcessProvider\?/],
    [{ 'resource.local': PROVIDERS.local }, /resource\.local\.basePath is required/],
    [
      { ...local, 'resource.locl.basePath': '/b' },
      /provider of resource\.locl; did you mean resource\.local\?/,
    ],
    [
      { ...local, 'resource.local.basePath': '${PROFILE_TEST_UNSET}' },
      /basePath: the environment variable "PROFILE_TEST_UNSET" is not set, and has no default$/,
    ],
  ]) {
    it(`refuses with ${message}`, () => refuses(load(keys), { code: 'USAGE', message }));
  }

  for (const [keys, warning] of [
    [{ 'core.maxProceses': 2 }, /line 1: core\.maxProceses is unknown; did you mean core\.maxProcesses\?/],
    [{ ...local, 'resource.local.basepath': '/b' }, /line 3: .* did you mean resource\.local\.basePath\?/],
    [{ 'resouce.local.basePath': '/b' }, /did you mean resource\.local\.basePath\?/],
    [{ 'session.dirctory': '/b' }, /did you mean session\.directory\?/],
    [{ hunter2: '' }, /line 1: the key is unknown$/],
  ]) {
    it(`warns with ${warning}`, async () => assertWarnings(await load(keys), warning));
  }

  it('loads beside resources that it cannot serve', async () => {
    const { resources, warnings } = await load({
      'resource.hadoop': PROVIDERS.hadoop,
      'resource.hadoop.basePath': '${PROFILE_TEST_UNSET}',
      'resource.own': 'org.acme.QueueProvider',
    });
    const kinds = [...resources].map(([name, { kind }]) => `${name} ${kind}`);
    assert.deepEqual([kinds, warnings], [['void void', 'hadoop unusable', 'own unusable'], []]);
  });

  describe('JDBC', () => {
    const zone = '-c timezone=Asia/Tokyo';
    for (const [url, keys, expected] of [
      ['jdbc:postgresql:shop', {}, { label: 'postgres://localhost/shop', options: zone }],
      ['jdbc:postgresql:/', {}, { label: 'postgres://localhost/' }],
      ['jdbc:postgresql://[::1]:5433/my%20shop', {}, { host: '::1', port: '5433', database: 'my shop' }],
      [
        PG,
        { user: 'a@b', password: 'p/#?% @', 'properties.user': 'other' },
        { user: 'a@b', password: 'p/#?% @' },
      ],
      [`${PG}?user=u&password=a%26b+c`, { user: 'other' }, { user: 'u', password: 'a&b c' }],
      [PG, { 'properties.password': '${PROFILE_TEST_SECRET} ' }, { password: 'hunter2 ' }],
      [
        `${PG}?ApplicationName=night&loginTimeout=9&tcpKeepAlive=true`,
        {},
        { application_name: 'night', connect_timeout: '9' },
      ],
      [`${PG}?currentSchema=a,+b`, {}, { options: `${zone} -c search_path=a,\\ b` }],
      [`${PG}?ssl`, {}, { sslmode: 'verify-full' }],
      [`${PG}?ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory`, {}, { sslmode: 'require' }],
      [
        `${PG}?ssl=true&sslmode=verify-ca`,
        { 'properties.sslrootcert': '/ca.pem' },
        { sslmode: 'verify-ca', sslrootcert: '/ca.pem' },
      ],
      [
        `${MYSQL}?useUnicode=true&characterEncoding=UTF-8`,
        {},
        { label: 'mysql://db/shop', 'ssl-mode': undefined },
      ],
      [`${MYSQL}?useSSL=false&allowPublicKeyRetrieval=true`, {}, { 'ssl-mode': 'DISABLED' }],
      [`${MYSQL}?useSSL=true&requireSSL=true`, {}, { 'ssl-mode': 'REQUIRED' }],
      [`${MYSQL}?useSSL=true&verifyServerCertificate=true`, {}, { 'ssl-mode': 'VERIFY_CA' }],
      [`${MYSQL}?useSSL=false&sslMode=verify_identity`, {}, { 'ssl-mode': 'VERIFY_IDENTITY' }],
      [
        `${MARIADB}?useSsl=true&serverSslCert=/ca.pem`,
        {},
        { 'ssl-mode': 'VERIFY_IDENTITY', 'ssl-ca': '/ca.pem' },
      ],
      [`${MARIADB}?useSSL=true&trustServerCertificate=true`, {}, { 'ssl-mode': 'REQUIRED' }],
      [
        `${MARIADB}?sslMode=trust&localSocket=/run/m.sock`,
        {},
        { 'ssl-mode': 'REQUIRED', socket: '/run/m.sock' },
      ],
    ]) {
      it(`translates ${url} ${Object.keys(keys).join(' ')}`, async () => {
        const resource = await jdbc(url, keys);
        const { parameters, ...parts } = parseServerUrl(resource.url);
        const actual = { ...parts, ...Object.fromEntries(parameters) };
        assert.deepEqual(
          { ...actual, ...expected },
          { ...Object.fromEntries(Object.keys(expected).map((key) => [key, undefined])), ...actual },
        );
        assertWarnings(resource);
      });
    }

    for (const [url, expected] of [
      ['jdbc:sqlite:/data/50%#1.db', 'sqlite:/data/50%25%231.db'],
      ['jdbc:sqlite:file:///data/a%20b.db?cache=shared', 'sqlite:/data/a b.db'],
    ]) {
      it(`translates ${url}`, async () => assert.equal((await jdbc(url)).url, expected));
    }

    for (const url of [
      'jdbc:db2://db/shop:password=hunter2;',
      'jdbc:postgresql://one,two/shop?password=hunter2',
      'jdbc:mysql:loadbalance://one,two/shop',
      'jdbc:mysql://me:hunter2@db/shop',
      'jdbc:sqlite::memory:',
    ]) {
      it(`sets ${url} aside`, async () => {
        const { kind, reason } = await jdbc(url);
        assert.equal(kind, 'unusable');
        assert.doesNotMatch(reason, /hunter2/);
      });
    }

    for (const [url, keys, message] of [
      ['postgres://me:hunter2@db', {}, /url must look like jdbc:postgresql:\/\/host:port\/database$/],
      [`${PG}?sslMode=verify-full`, {}, /sslMode matters for security.*did you mean sslmode\?/],
      [`${PG}?gssEncMode=require`, {}, /gssEncMode must be one of/],
      [`${PG}?sslfactory=org.acme.Factory`, {}, /sslfactory must be one of/],
      [`${PG}?sslkey=/client.pk8`, {}, /sslkey must name a PEM file/],
      [
        MYSQL,
        { 'properties.trustCertificateKeyStoreUrl': 'file:/t.jks' },
        /trustCertificateKeyStoreUrl matters for security/,
      ],
      [`${MYSQL}?allowPublicKeyRetrieval=false`, {}, /only if TLS is required/],
      ['jdbc:sqlite:file:/a.db?mode=ro', {}, /mode must be one of/],
      [PG, { batchPutUnit: 0 }, /batchPutUnit must be a whole number from 1 to 2147483647/],
      [PG, { batchGetUnit: '${PROFILE_TEST_SECRET}' }, /batchGetUnit must be a whole number from 0 to \d+$/],
      [PG, { 'statement.truncate': 'DELETE FROM {a}' }, /statement\.truncate has a \{/],
      [PG, { 'statement.truncate': 'DELETE FROM {0' }, /statement\.truncate has a \{/],
    ]) {
      it(`refuses ${url} ${Object.values(keys).join()}`, () =>
        refuses(jdbc(url, keys), { code: 'USAGE', message }));
    }

    for (const [url, keys, warning] of [
      [`${PG}?currentschema=a`, {}, /currentschema is unknown.*did you mean currentSchema\?/],
      [`${PG}?password=a&hunter2`, {}, /property after the password is unknown, and has no effect$/],
      [PG, { batchPutUnits: 5 }, /did you mean resource\.db\.batchPutUnit\?/],
      [PG, { 'propeties.ssl': 'true' }, /did you mean resource\.db\.properties\.ssl\?/],
      [PG, { optimizations: 'ORACLE_DIRPATH, postgres_copy' }, /did you mean POSTGRES_COPY\?/],
    ]) {
      it(`warns with ${warning}`, async () => assertWarnings(await jdbc(url, keys), warning));
    }

    const noRetry = { connectRetryCount: 0, connectRetryInterval: 10 };
    for (const [url, keys, reading, writing] of [
      [PG, { batchGetUnit: 0, batchPutUnit: '', 'connect.retryCount': '' }, {}, {}],
      [PG, { batchGetUnit: 5, batchPutUnit: 6 }, { batchGetUnit: 5 }, { batchPutUnit: 6 }],
      [
        PG,
        { batchPutUnit: 6, optimizations: 'POSTGRES_COPY' },
        { method: 'bulk' },
        { batchPutUnit: 6, method: 'bulk' },
      ],
      [PG, { 'connect.retryCount': 3 }, { connectRetryCount: 3 }, { connectRetryCount: 3 }],
      [
        `${MYSQL}?zeroDateTimeBehavior=convertToNull&allowLoadLocalInfile=false`,
        {},
        { invalidDates: 'null' },
        { method: 'insert' },
      ],
    ]) {
      it(`gives the options ${JSON.stringify([reading, writing])}`, async () => {
        const resource = await jdbc(url, keys);
        assert.deepEqual(JSON.parse(JSON.stringify([resource.in, resource.out])), [
          { ...noRetry, ...reading },
          { ...noRetry, ...writing },
        ]);
      });
    }

    for (const [template, expected, ...warnings] of [
      ['truncate  table {0}', undefined],
      ['DELETE FROM {0}', 'DELETE FROM $&t'],
      ["CALL f(''{0}'', {1}, })", "CALL f('$&t', {1}, })"],
      ["'{'call f({0})'}'", '{call f($&t)}'],
      ["DELETE FROM {0} WHERE k='x'", 'DELETE FROM $&t WHERE k=x', /loses its single apostrophes/],
      ["CALL f('{0}')", 'CALL f({0})', /loses its single apostrophes/],
      ["SELECT 'it''s {0}", "SELECT it's {0}", /loses its single apostrophes/],
    ]) {
      it(`formats ${template}`, async () => {
        const resource = await jdbc(PG, { 'statement.truncate': template });
        assert.equal(resource.clearSqlFor?.('$&t'), expected);
        assertWarnings(resource, ...warnings);
      });
    }
  });
});
