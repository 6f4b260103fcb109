import { createHash } from 'node:crypto';
import { update } from '../../lib/index.js';

export default update((record) => {
  record.note = createHash('sha256')
    .update(`${record.customer as string} ${record.note as string}`)
    .digest('hex');
});
