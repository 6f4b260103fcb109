import { readFileSync } from 'node:fs';
import { endianness } from 'node:os';
import { WindlassError } from './errors.js';
import { nearestFloat } from './floats/text.js';

// Calls the WebAssembly that is compiled from kernels/. A thread has one instance, because each memory reserves
// gigabytes of addresses. So a call copies its input in and its result out.

type Kernel<Result = number> = (...parameters: (number | bigint)[]) => Result;

type Exports = Record<string, Kernel> & { memory: { buffer: ArrayBuffer; grow(pages: number): void } };

/** Node's type definitions do not declare WebAssembly. */
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: Exports };
};

const PAGE_BYTES = 64 * 1024;
const OVERRUN_BYTES = 64;
const RESULTS = 8;

let kernels: Exports;
let results = new Uint32Array(0);

function instantiate(): Exports {
  // WebAssembly is always little-endian, and typed arrays use the processor's byte order.
  if (endianness() !== 'LE') throw new WindlassError('USAGE', 'Windlass needs a little-endian processor');
  const module = new WebAssembly.Module(readFileSync(new URL('kernels.wasm', import.meta.url)));
  try {
    return new WebAssembly.Instance(module, { 'read-float': { parseSlowly } }).exports;
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const advice = 'lift `ulimit -v`, or set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new WindlassError('USAGE', `Node cannot reserve addresses for WebAssembly: ${advice}`, { cause });
  }
}

/** Reads the rare floats that the kernels leave, such as NaN and subnormals. */
function parseSlowly(start: number, length: number, isSingle: number): number {
  const text = Buffer.from(kernels.memory.buffer, start, length).toString('latin1');
  return isSingle ? nearestFloat(Number(text), text) : Number(text);
}

/** The kernel of this name. Call `areas` before it. */
export function kernelFunction<Result = number>(name: string): Kernel<Result> {
  return (...parameters) => kernels[name]!(...parameters) as Result;
}

/** The numbers that the last kernel gave to `setResult`. */
export function kernelResults(): [number, number, number, number, number, number, number, number] {
  return [...results] as ReturnType<typeof kernelResults>;
}

export function kernelResult(index: number): number {
  return results[index]!;
}

/** Allocates areas of the kernels' memory, valid until the next call. An area's `byteOffset` is its address. */
export function areas<const Sizes extends readonly number[]>(
  ...sizes: Sizes
): { [At in keyof Sizes]: Buffer } {
  kernels ??= instantiate();
  const { memory } = kernels;
  let end = kernels.areasStart!();
  const starts = sizes.map((size) => {
    const start = end;
    end += OVERRUN_BYTES * (Math.ceil(size / OVERRUN_BYTES) + 1);
    return start;
  });
  if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES));
  // Growing the memory empties every view of it.
  if (results.length === 0) results = new Uint32Array(memory.buffer, kernels.resultsStart!(), RESULTS);
  return starts.map((start, at) => Buffer.from(memory.buffer, start, sizes[at])) as {
    [At in keyof Sizes]: Buffer;
  };
}

export function asInt32s({ buffer, byteOffset, length }: Buffer): Int32Array {
  return new Int32Array(buffer, byteOffset, length / Int32Array.BYTES_PER_ELEMENT);
}
