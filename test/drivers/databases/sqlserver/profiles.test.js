import assert from 'node:assert/strict';
import { loadProfile } from '../../../../dist/lib/windgate/profile.js';
import { refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { properties, PROVIDERS } from '../../../windgate/site.js';

describe('SQL Server in a WindGate profile', () => {
  const scratch = useScratch();

  async function jdbc(rest, keys = {}) {
    const url = `jdbc:sqlserver://${rest}`.replaceAll('\\', '\\\\');
    const own = Object.entries({ url, ...keys }).map(([key, value]) => [`resource.db.${key}`, value]);
    const text = properties({ 'resource.db': PROVIDERS.jdbc, ...Object.fromEntries(own) });
    const warnings = [];
    const { resources } = await loadProfile(scratch.write('p.properties', text), (line) =>
      warnings.push(line),
    );
    return { ...resources.get('db'), warnings };
  }

  // prettier-ignore
  for (const [given, expected, keys] of [
    ['db:1434;databaseName=my shop;', 'me:x@db:1434/my%20shop', { user: 'me', password: 'x' }],
    ['db;DATABASE = a ; UserName=me;password={a;b}}?&+};selectMethod=cursor', 'me:a%3Bb%7D%3F%26%2B@db/a'],
    ['db;user=url;password=a?b', 'key:a%3Fb@db/', { user: 'key' }],
    ['db\\SALES;applicationIntent=ReadOnly', 'db/?instanceName=SALES&applicationIntent=ReadOnly'],
    [';serverName=::1;portNumber=14330', '[::1]:14330/'],
    ['db;encrypt=false', 'db/?trustServerCertificate=true'],
    ['db;encrypt=strict;trustServerCertificate=true;hostNameInCertificate=a.b', 'db/?encrypt=strict&hostNameInCertificate=a.b'],
    ['db.example.net;encrypt=true;hostNameInCertificate=*.example.net', 'db.example.net/'],
  ]) {
    it(`translates ${given}`, async () => {
      const { url, warnings } = await jdbc(given, keys);
      assert.deepEqual([url, warnings], [`sqlserver://${expected}`, []]);
    });
  }

  for (const property of [
    'integratedSecurity=true',
    'authentication=ActiveDirectoryMSI',
    'trustStore=/a.jks',
  ]) {
    it(`refuses ${property}`, () =>
      refuses(jdbc(`db;${property}`), { code: 'USAGE', message: new RegExp(property.split('=')[0]) }));
  }

  it('shows no part of a password that lacks its braces', async () => {
    for (const password of ['a;hunter2', 'a;hunter2=b', '{hunter2']) {
      const { reason = '', warnings } = await jdbc(`db;password=${password}`);
      assert.match(reason + warnings.join(), /plain form|after the password/);
      assert.doesNotMatch(reason + warnings.join(), /hunter2/);
    }
  });
});
