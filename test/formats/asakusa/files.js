import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { compressSync, uncompressSync } from 'snappy';
import { decode, encode } from 'windlass';

export const BLOCK = 64 * 1024 * 1024;

/** The samples were written by Asakusa's own writer. */
export const samplePath = (name) =>
  fileURLToPath(new URL(`../../fixtures/tempfile/${name}`, import.meta.url));
export const sample = (name) => readFileSync(samplePath(name));

export const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

export async function decodeFile(input, options) {
  const decoder = decode('asakusa', options);
  const chunks = Readable.from(Buffer.isBuffer(input) ? [input] : input);
  return (await Promise.all([decoder.toArray(), pipeline(chunks, decoder)]))[0];
}

export function encodeFile(records, options) {
  return pipeline(Readable.from(records), encode('asakusa', options), buffer);
}

export const HEADER = Buffer.concat([hex('60414640 01 00000006'), Buffer.from('a.Item')]);

export function framed(packed) {
  return Buffer.concat([hex(packed.length.toString(16).padStart(6, '0')), packed]);
}

/** A file of one block, from the bytes of its pages. */
export function fileOf(...pages) {
  return Buffer.concat([HEADER, ...pages.map((page) => framed(compressSync(page)))]);
}

/** Takes a file apart without the product's code: each block's class name, and every page unpacked. */
export function partsOf(file) {
  const classNames = [];
  const pages = [];
  for (let start = 0; start < file.length; start += BLOCK) {
    const block = file.subarray(start, start + BLOCK);
    assert.deepEqual(block.subarray(0, 5), HEADER.subarray(0, 5));
    let at = 9 + block.readUInt32BE(5);
    classNames.push(block.toString('utf8', 9, at));
    for (let length; at < block.length && (length = block.readUIntBE(at, 3)) > 0; at += 3 + length)
      pages.push(uncompressSync(block.subarray(at + 3, at + 3 + length)));
    assert.ok(block.subarray(at).equals(Buffer.alloc(block.length - at)));
    assert.equal(at < block.length, start + BLOCK < file.length, 'only the last block is not ended');
  }
  return { classNames, pages };
}
