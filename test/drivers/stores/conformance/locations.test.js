import assert from 'node:assert/strict';
import { resolveLocation } from '../../../../dist/lib/endpoints/resolve-location.js';
import { refuses } from '../../../support/assertions.js';

// These are all refused before any server is asked.
describe('a location on a store', () => {
  const context = { signal: AbortSignal.abort(), warn: assert.fail };

  it('is refused with the query of a pasted URL, whose secret is not shown', () => {
    for (const location of [
      'webhdfs://127.0.0.1/a.csv?op=OPEN&delegation=hunter2',
      'swebhdfs://127.0.0.1?delegation=hunter2',
      's3://bucket/a.csv?versionId=1&X-Amz-Security-Token=hunter2',
    ]) {
      assert.throws(() => resolveLocation(location), {
        code: 'USAGE',
        message: /^(?!.*hunter2).*takes no query/,
      });
    }
    assert.equal(resolveLocation('s3://bucket/why?a=b.csv').path, '/why?a=b.csv');
  });

  it('is refused with a key for SSH but no host', async () => {
    for (const option of ['privateKey', 'passPhrase', 'knownHosts'])
      await refuses(resolveLocation('hdfs:///a').store({ [option]: 'x' }), {
        code: 'USAGE',
        message: /need ssh/,
      });
  });

  for (const [location, message] of [
    ['webhdfs://127.0.0.1/a/.snapshot/b', /which HDFS reserves/],
    ['hdfs:///a/.snapshot', /which HDFS reserves/],
    ['hdfs:///a._COPYING_', /takes for an unfinished file/],
  ]) {
    it(`is refused as the target ${location}, alone or in a set`, async () => {
      const place = resolveLocation(location);
      const store = await place.store({});
      assert.match(store.refusalOf(place.path), message);
      await refuses(store.create(place.path, context), { code: 'USAGE', message });
    });
  }
});
