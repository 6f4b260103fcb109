import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadDmdl } from '../../lib/formats/dmdl/load.js';
import { InputPattern } from '../../lib/endpoints/files/sets/input-pattern.js';
import { OutputPattern } from '../../lib/endpoints/files/sets/output-pattern.js';
import { BatchBuilder } from '../../lib/core/batch-builder.js';
import { DatePattern } from '../../lib/core/time/date-pattern.js';
import { readIso } from '../../lib/core/time/iso.js';
import { Moment } from '../../lib/core/time/moment.js';
import { branchesOf } from '../../lib/windgate/hadoop/glob.js';
import { inputFrom } from './mutate.js';
import { type Parser, textOf } from './parser.js';
import { EVERY_TYPE, EVERY_VALUE } from './read-file.js';

const DMDL = [
  String.raw`"A sale\u00e9\n" @namespace(value = a.b) @windgate.csv(has_header = TRUE, date = "yyyy/MM/dd")
@windgate.jdbc.table(name = "S") @windlass.key(columns = {id})
sale = { @windgate.jdbc.column(name = "NO") @windgate.csv.field(name = "No.", quote = "always") id : LONG;
  @windlass.column(precision = 12, scale = 2) price : DECIMAL; @windgate.csv.line_number line : INT; };`,
  `projective p = { k : INT; all : {INT}; }; -- remark
a = p + { v : INT; all = {k, v}; named : {:INT} = {"x": k}; same = a.all; }; /* remark */ b = { k : INT; t : TEXT; };
joined j = a -> { k -> k; v -> w; } % k + b % k;
summarized s = j => { any k -> k; sum w -> total; count t -> n; } % k;`,
];

/** These include the worst cases for a matcher that backtracks. */
const PATHS = ['2024/a.csv', 'part-0001', 'a'.repeat(255), 'a/'.repeat(100), '日本/😀'];
const PATH_WORDS = '* ** / { } | , . .. a *a {a|b} {a,b} [ ] ? \\ - ! ^ : ${ 😀'.split(' ');

function language(
  samples: string[],
  words: string[],
  parse: (text: string, folder: string) => unknown,
): Parser {
  return {
    make: (random) => ({ input: inputFrom({ samples, words }, random) }),
    parse: (made, folder) => parse(textOf(made), folder),
  };
}

function useDatePattern(text: string): void {
  for (const javaWidths of [false, true]) {
    const pattern = new DatePattern(text, javaWidths);
    const moment = new Moment();
    const iso = Buffer.from('2024-09-25 13:05:09.123456789');
    readIso(iso, 0, iso.length, moment);
    const bytes = Buffer.alloc(pattern.maxBytes);
    const end = pattern.write(bytes, 0, moment);
    assert.ok(end <= pattern.maxBytes, 'a date is longer than its room');
    pattern.read(bytes, 0, end, moment);
  }
}

function useOutputPattern(text: string): void {
  const pattern = new OutputPattern(text);
  new InputPattern('**/*.csv').mayCover(pattern.levels);
  const builder = new BatchBuilder({ name: 'rows', unit: 'row' }, EVERY_VALUE.length);
  EVERY_TYPE.columns.forEach(({ type }, at) => builder.add(type === 'TEXT' ? '..' : EVERY_VALUE[at]!));
  builder.endRow(1);
  const name = pattern.namer(EVERY_TYPE.columns)(builder.take(), 0);
  assert.ok(!name.split('/').includes('..'), 'a name leaves its folder');
}

export const LANGUAGES: Record<string, Parser> = {
  dmdl: {
    ...language(
      DMDL,
      '{ } ( ) ; : = + % , . -> => @ " \\ /* // \n a p a. a+ k, 0 1.5 INT TRUE joined @a @directio.tsv constructor'.split(
        ' ',
      ),
      (text, folder) => {
        writeFileSync(join(folder, 'input.dmdl'), text);
        return loadDmdl(join(folder, 'input.dmdl'), () => {});
      },
    ),
    needsLine: () => true,
  },
  'date-pattern': language(
    ['yyyy-MM-dd', "EEE, d MMMM yy 'at' h:mm a", "yyyyMMdd'T'HHmmss.SSSX", "yyyy年M月 ''H''"],
    "y M d H h m s S a E X Z ' '' - 年".split(' '),
    useDatePattern,
  ),
  'input-pattern': language(['**/*.csv', '{2024|2025/q1|}/*a*.{csv|tsv}'], PATH_WORDS, (text) => {
    const pattern = new InputPattern(text);
    return PATHS.map((path) => pattern.matches(path) || pattern.enters(path));
  }),
  'output-pattern': language(
    ['{date:yyyy/MM}/{text}/[0..9].csv', 'part-*.csv', '{decimal:#,##0.0#}/{long:000}-{double:0}'],
    [...PATH_WORDS, ..."{text} {int: [1..3] [1..2: 0 # ' yyyy".split(' ')],
    useOutputPattern,
  ),
  'hadoop-glob': language(
    ['2024/*.{csv,t{sv,ab}}', 'part-[0-9][!a]??', String.raw`a*\[*/[^\]x-z]`],
    PATH_WORDS,
    (text) => branchesOf(text).map(({ names }) => PATHS.map((path) => names[0]?.test(path))),
  ),
};
