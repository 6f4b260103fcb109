import { WindlassError } from '../../../core/errors.js';
import type { Row } from '../../../core/types.js';
import { type Operator, operatorOf } from '../operator.js';
import type { Input } from '../stage.js';
import { MASTER_OPTIONS, type MasterOptions, masterStage } from './master.js';
import { checkOptions } from './options.js';

type MasterCheckOptions<Record = Row, Master = Row, Values extends unknown[] = unknown[]> = MasterOptions<
  Record,
  Master,
  Values
>;

/** Passes on the records whose key is in the master. */
export function masterCheck<Record = Row, Master = Row, Values extends unknown[] = unknown[]>(
  master: Input<Master>,
  options: MasterCheckOptions<Record, Master, Values>,
  ...values: Values
): Operator<Record, Record> {
  checkOptions('masterCheck', options, MASTER_OPTIONS, 'key');
  if (options.missed === 'keep')
    throw new WindlassError(
      'USAGE',
      "masterCheck would check nothing with missed: 'keep', which is for masterJoin",
    );
  return operatorOf(
    masterStage('masterCheck', master, options, values, ({ model }) => ({ model, pass: (record) => record })),
  );
}
