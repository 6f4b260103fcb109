import { type Readable, Transform, type TransformCallback, type Writable } from 'node:stream';

/** One Transform made of a Writable and the Readable that it feeds. */
export class Bridge extends Transform {
  constructor(
    private readonly input: Writable,
    private readonly output: Readable,
  ) {
    super({ writableObjectMode: input.writableObjectMode, readableObjectMode: output.readableObjectMode });
    output.on('data', (chunk) => this.push(chunk) || output.pause());
    // Only the stream of records knows why something failed; that of bytes is merely torn down.
    for (const stream of [input, output]) stream.on('error', () => {});
    (input.writableObjectMode ? input : output).on('error', (error) => this.destroy(error));
  }

  override _transform(chunk: unknown, _encoding: BufferEncoding, done: TransformCallback): void {
    // The caller may reuse its buffer once the write is done.
    this.input.write(
      this.writableObjectMode ? chunk : Buffer.from(chunk as Buffer),
      (error) => error ?? done(),
    );
  }

  override _flush(done: TransformCallback): void {
    this.output.once('end', done);
    this.input.end();
  }

  override _read(size: number): void {
    this.output.resume();
    super._read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.input.destroy();
    this.output.destroy();
    done(error);
  }
}
