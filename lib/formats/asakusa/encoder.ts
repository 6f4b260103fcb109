import { classNameOf } from '../../core/class-name.js';
import type { Encoder } from '../../core/contracts/format.js';
import { quoted, WindlassError } from '../../core/errors.js';
import type { FileTargetOptions } from '../../core/options/definitions.js';
import { HOLDS_ANY_TEXT, type TargetColumn } from '../../core/target-column.js';
import type { Column, Model } from '../../core/types.js';
import { MAX_CLASS_NAME_BYTES, propertiesOf, propertyOf } from './layout.js';
import { PageWriter } from './page-writer.js';
import { type Field, RecordPacker } from './record-packer.js';

export async function asakusaEncoder(options: FileTargetOptions, model: Model | undefined): Promise<Encoder> {
  const className = options.className ?? classNameOf(model?.name ?? 'record');
  if (Buffer.byteLength(className) > MAX_CLASS_NAME_BYTES)
    throw new WindlassError('USAGE', `a class name has at most ${MAX_CLASS_NAME_BYTES} bytes`);
  // Refuse an unusable model before any file is created.
  if (model) propertiesOf(model);
  const declared = new Map(model?.columns.map((column) => [column.name, column]));

  return {
    wantsTypes: true,
    targetColumnOf: (column) => targetColumnOf(declared.get(column.name) ?? column),
    async *encode(targetColumns, batches, context, onRows) {
      const pages = new PageWriter(className);
      const records = new RecordPacker(fieldsOf(model?.columns ?? targetColumns, targetColumns), pages);
      yield pages.startBlock();
      for await (const batch of batches) {
        records.reserveFor(batch);
        const accepted = await context.removeRejects(batch);
        const completed = records.write(accepted);
        onRows(accepted.rows);
        yield* completed;
      }
      yield* records.flush();
    },
  };
}

function targetColumnOf(column: Column): TargetColumn {
  const { name, type } = column;
  if (propertyOf(column).type !== type) return { name, type, ...HOLDS_ANY_TEXT };
  return type === 'DATETIME' ? { name, type, scale: 0 } : { name, type };
}

/** Records have no field names, so every property of the model is written, as NULL if its column was not chosen. */
function fieldsOf(columns: readonly Column[], targetColumns: readonly TargetColumn[]): Field[] {
  const indexes = new Map(targetColumns.map(({ name }, index) => [name, index]));
  return columns.map((column, at) => {
    const index = columns === targetColumns ? at : (indexes.get(column.name) ?? -1);
    if (index < 0 && column.nullable === false) {
      const message = `column ${quoted(column.name)} is NOT NULL, so an Asakusa file cannot leave it out`;
      throw new WindlassError('COLUMN_MISMATCH', message);
    }
    return { type: propertyOf(column).type, column: index };
  });
}
