import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { CustomFormat } from '../../core/contracts/format.js';
import { cannot, modelOf, pluginError, recordsOf, rowsOf } from './adapters.js';
import type { FormatPlugin } from './plugin.js';

/** The output of a plug-in's stream, which may not end before it has taken all of its input. */
async function* through(input: AsyncIterable<unknown>, makeStream: () => Duplex): AsyncGenerator {
  const stream = makeStream();
  const fed = pipeline(input, stream);
  fed.catch(() => {});
  yield* stream;
  await fed;
}

export function pluginFormat(name: string, plugin: FormatPlugin): CustomFormat {
  const label = `the format ${name}`;
  return {
    extensions: (plugin.extensions ?? []).map((extension) => extension.toLowerCase()),
    options: plugin.options ?? [],

    async decoder(options) {
      if (!plugin.decode) throw cannot(label, 'read');
      return (chunks, origin, context) =>
        rowsOf(
          through(chunks, () => plugin.decode!({ options: { ...options }, signal: context.signal })),
          { ...origin, unit: 'record' },
          context,
        );
    },

    async encoder(options) {
      if (!plugin.encode) throw cannot(label, 'written');
      return {
        wantsTypes: true,
        async *encode(columns, batches, { signal }, onRows) {
          try {
            const encoder = (): Duplex =>
              plugin.encode!({ options: { ...options }, signal, model: modelOf(columns) });
            for await (const chunk of through(recordsOf(columns, batches, onRows), encoder))
              yield Buffer.from(chunk as string);
          } catch (error) {
            throw pluginError(label, error);
          }
        },
      };
    },
  };
}
