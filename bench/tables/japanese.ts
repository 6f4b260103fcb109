import type { Table } from '../table.js';
import { WINDOWS_31J } from './locales.js';
import { seededRandom } from './random.js';

const SHOPS = ['札幌駅前店', '上野本店', '横浜みなと店', '名古屋栄店', '梅田地下街店', '博多ｾﾝﾀｰ店'];
const ITEMS = [
  '緑茶ペットボトル',
  '表計算ソフト',
  '特製弁当①',
  'ﾎﾞｰﾙﾍﾟﾝ',
  '"りんご, 三個入り"',
  '髙級メロン',
];
const NOTES = ['', '', '午前中に配達', '領収書の発行を希望します', 'ポイント利用～割引あり'];

/** A file in Windows-31J, of which about half is Japanese text. */
export const japanese: Table = {
  name: 'japanese',
  charset: WINDOWS_31J,
  columns: [
    { name: 'id', postgres: 'bigint', mariadb: 'BIGINT', sqlite: 'INTEGER' },
    { name: 'shop', postgres: 'text', mariadb: 'TEXT', sqlite: 'TEXT' },
    { name: 'item', postgres: 'text', mariadb: 'TEXT', sqlite: 'TEXT' },
    { name: 'amount', postgres: 'int', mariadb: 'INT', sqlite: 'INT4' },
    { name: 'sold_on', postgres: 'date', mariadb: 'DATE', sqlite: 'DATE' },
    { name: 'note', postgres: 'text', mariadb: 'TEXT', sqlite: 'TEXT', hasNulls: true },
  ],

  *lines(rows: number): Generator<string> {
    const below = seededRandom(4);
    const any = (choices: readonly string[]): string => choices[below(choices.length)]!;
    for (let id = 1; id <= rows; id++)
      yield [
        id,
        any(SHOPS),
        any(ITEMS),
        below(50_000),
        `2024-0${1 + below(9)}-${10 + below(19)}`,
        any(NOTES),
      ].join(',');
  },
};
