import { readFileSync } from 'node:fs';
import { endianness } from 'node:os';
import { WindlassError } from './errors.js';

// A kernel is a loop in WebAssembly that takes text sixteen bytes at a time. All kernels of a thread share one
// memory, because each memory reserves gigabytes of addresses. So a call copies its input in and its result out.

type Kernel = (...parameters: number[]) => unknown;

/** Node's type definitions do not declare WebAssembly. */
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer; grow(pages: number): void };
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: Record<string, Kernel> };
};

const PAGE_BYTES = 64 * 1024;
const VECTOR_BYTES = 16;

let memory: InstanceType<typeof WebAssembly.Memory>;

function reserveMemory(): typeof memory {
  // WebAssembly is always little-endian, and typed arrays use the processor's byte order.
  if (endianness() !== 'LE') throw new WindlassError('USAGE', 'Windlass needs a little-endian processor');
  try {
    return new WebAssembly.Memory({ initial: 0 });
  } catch (cause) {
    const advice = 'lift `ulimit -v`, or set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new WindlassError('USAGE', `Node cannot reserve addresses for WebAssembly: ${advice}`, { cause });
  }
}

/** A function of an assembled `.wat` file, which is loaded at the first call. Call `areas` before it. */
export function kernelFunction(url: URL, name: string): Kernel {
  let kernel: Kernel | undefined;
  return (...parameters) => {
    kernel ??= new WebAssembly.Instance(new WebAssembly.Module(readFileSync(url)), { kernel: { memory } })
      .exports[name]!;
    return kernel(...parameters);
  };
}

/**
 * Allocates areas of the kernels' memory, valid until the next call. An area's `byteOffset` is its address, and a
 * kernel may overrun its end by one vector.
 */
export function areas<const Sizes extends readonly number[]>(
  ...sizes: Sizes
): { [At in keyof Sizes]: Buffer } {
  memory ??= reserveMemory();
  let end = 0;
  const starts = sizes.map((size) => {
    const start = end;
    end += VECTOR_BYTES * (Math.ceil(size / VECTOR_BYTES) + 1);
    return start;
  });
  if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES));
  return starts.map((start, at) => Buffer.from(memory.buffer, start, sizes[at])) as {
    [At in keyof Sizes]: Buffer;
  };
}

export function asInt32s({ buffer, byteOffset, length }: Buffer): Int32Array {
  return new Int32Array(buffer, byteOffset, length / Int32Array.BYTES_PER_ELEMENT);
}
