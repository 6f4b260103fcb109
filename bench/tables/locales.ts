import type { Charset, DateSpelling } from '../table.js';

/** How a drawn table's file is written. */
export interface Locale {
  charset?: Charset;
  /** Words that the charset can hold. */
  words: readonly string[];
  dates?: DateSpelling;
}

export const WINDOWS_31J: Charset = {
  windlass: 'windows-31j',
  postgres: 'SJIS',
  mariadb: 'cp932',
  iconv: 'CP932',
  whatwg: 'shift_jis',
};

const WINDOWS_1252: Charset = {
  windlass: 'windows-1252',
  postgres: 'WIN1252',
  mariadb: 'latin1',
  iconv: 'CP1252',
  whatwg: 'windows-1252',
};

const wordsWith = (local: string): string[] =>
  `order "rush" O'Neil, depot invoice pending returned net gross ${local}`.split(' ');

export const PLAIN: Locale = { words: wordsWith('été naïve São Zürich 東京') };

export const CHARSETS: readonly Locale[] = [
  PLAIN,
  { charset: WINDOWS_1252, words: wordsWith('été naïve São Zürich 20€') },
  PLAIN,
  { charset: WINDOWS_31J, words: wordsWith('東京 表計算 配達済み ｾﾝﾀｰ 請求書') },
];

export const DATE_SPELLINGS: readonly (DateSpelling | undefined)[] = [
  undefined,
  { date: '%d/%m/%Y', time: '%H:%M:%S', order: 'DMY' },
  { date: '%m/%d/%Y', time: '%I:%M:%S %p', order: 'MDY' },
  { date: '%d.%m.%Y', time: '%H:%M:%S', order: 'DMY' },
  { date: '%Y/%m/%d', time: '%H:%M:%S', order: 'YMD' },
  { date: '%d %b %Y', time: '%H:%M:%S', order: 'DMY' },
];
