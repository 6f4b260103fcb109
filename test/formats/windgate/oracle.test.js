import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { refuses } from '../../support/assertions.js';
import { byteByByte, decodeCsv, encodeCsv } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { EXCEPTIONS } from './oracle-exceptions.js';

/** What WindGate itself did with each input. */
const CASES = JSON.parse(readFileSync(new URL('../../fixtures/csv-oracle.json', import.meta.url), 'utf8'));

const POSITIONS = [
  { name: 'line', type: 'INT', csv: { role: 'lineNumber' } },
  { name: 'record', type: 'INT', csv: { role: 'recordNumber' } },
];

const REASONS = {
  TOO_SHORT_RECORD: /expected \d+ fields, but found/,
  TOO_LONG_RECORD: /expected \d+ fields, but found/,
  UNEXPECTED_EOF: /never closed/,
  UNEXPECTED_LINE_BREAK: /holds a line feed/,
};

function modelOf({ types, options: { header, quoteAlways = [], ...layout } }) {
  const fields = types.map((type, index) => ({
    name: `c${index + 1}`,
    type,
    csv: { name: header?.[index], alwaysQuoted: quoteAlways.includes(index) },
  }));
  return { columns: [...fields, ...POSITIONS], csv: { ...layout, hasHeader: header !== undefined } };
}

/** The record value for what Java printed. */
function valueOf(text, type) {
  if (text === null) return null;
  if (type === 'BOOLEAN') return text === 'true';
  if (type === 'LONG') return BigInt(text);
  if (type === 'DECIMAL') return text.includes('E') ? plainDigits(text) : text;
  return ['TEXT', 'DATE', 'DATETIME'].includes(type) ? text : Number(text);
}

function plainDigits(scientific) {
  const [, fraction = '', exponent] = /^\d(?:\.(\d+))?E(.+)$/.exec(scientific);
  return Number(scientific).toFixed(Math.max(fraction.length - Number(exponent), 0));
}

function recordOf(values) {
  return Object.fromEntries(values.map((value, index) => [`c${index + 1}`, value]));
}

function recordsOf(rows, types) {
  return rows.map(({ line, record, values }) => ({
    ...recordOf(values.map((text, index) => valueOf(text, types[index]))),
    line,
    record,
  }));
}

const inputOf = ({ input, inputHex }) => (inputHex ? Buffer.from(inputHex, 'hex') : Buffer.from(input));

async function assertReadsTheSame(testCase, chunksOf) {
  const { types, rows, error, errorAt, rowsBeforeError, input } = testCase;
  const decode = (bytes) => decodeCsv(chunksOf(bytes), { model: modelOf(testCase) });
  if (!error) return assert.deepEqual(await decode(inputOf(testCase)), recordsOf(rows, types));

  // For broken quoting WindGate names the line where it noticed, and Windlass the one where the record starts.
  const line = error.startsWith('UNEXPECTED') ? (rowsBeforeError.at(-1)?.line ?? 0) + 1 : errorAt.line;
  await refuses(
    decode(inputOf(testCase)),
    error === 'INVALID_CELL_FORMAT'
      ? { code: 'BAD_VALUE', line, column: `c${errorAt.column}` }
      : { code: 'BAD_RECORD', line, message: REASONS[error] },
  );
  const before = input.split(/(?<=\n)/).slice(0, line - 1);
  return assert.deepEqual(await decode(Buffer.from(before.join(''))), recordsOf(rowsBeforeError, types));
}

describe("WindGate's CSV, against the oracle", () => {
  const scratch = useScratch();

  function refusedLines() {
    const rejects = scratch.list().includes('rejects')
      ? scratch.read('rejects').split('\n').slice(0, -1)
      : [];
    return rejects.map((reject) => JSON.parse(reject).line);
  }

  async function assertReads(testCase, { rows, refused = [], failsAt }) {
    const decoding = decodeCsv(inputOf(testCase), {
      model: modelOf(testCase),
      rejects: scratch.path('rejects'),
    });
    if (failsAt) return refuses(decoding, { code: 'BAD_VALUE', line: failsAt });
    const values = (await decoding).map((record) => Object.values(record).slice(0, -POSITIONS.length));
    return assert.deepEqual({ rows: values, refused: refusedLines() }, { rows, refused });
  }

  async function assertWrites(testCase, { output, outputHex, refused = [] }) {
    const options = { model: modelOf(testCase), rejects: scratch.path('rejects') };
    const bytes = await encodeCsv(testCase.rows.map(recordOf), options);
    assert.equal(bytes.toString(outputHex ? 'hex' : 'utf8'), outputHex ?? output);
    assert.deepEqual(refusedLines(), refused);
  }

  it('has a case for every exception', () => {
    const names = new Set(CASES.map(({ name }) => name));
    assert.deepEqual(
      Object.keys(EXCEPTIONS).filter((name) => !names.has(name)),
      [],
    );
  });

  for (const testCase of CASES) {
    const { name, mode } = testCase;
    const exception = EXCEPTIONS[name];
    if (exception) {
      it(`differs: ${name}`, () => (mode === 'read' ? assertReads : assertWrites)(testCase, exception));
    } else if (mode === 'write') {
      it(`agrees: ${name}`, () => assertWrites(testCase, testCase));
    } else {
      it(`agrees: ${name}`, async () => {
        await assertReadsTheSame(testCase, (bytes) => [bytes]);
        await assertReadsTheSame(testCase, byteByByte);
      });
    }
  }
});
