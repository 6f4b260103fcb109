import { fileURLToPath } from 'node:url';
import { assertSucceeded, run } from '../../support/processes.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const FLAGS =
  '--ignoreConfig --noEmit --strict --noUncheckedIndexedAccess --skipLibCheck --module nodenext --types node';

describe("the operators' types", () => {
  it('serve a strict program with typed records', async () => {
    const tsc = pathOf('../../../node_modules/.bin/tsc');
    assertSucceeded(await run([tsc, ...FLAGS.split(' '), pathOf('typed-use.mts')], { folder: pathOf('.') }));
  });
});
