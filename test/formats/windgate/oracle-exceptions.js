// The cases of the oracle that Windlass answers differently, each with its own result.
// `rows` are the values read, and `refused` the lines or records that are bad values.

const column = (...values) => values.map((value) => [value]);

/** WindGate changes data without a word, or crashes. Windlass keeps the value or refuses. */
const CHANGED_BY_WINDGATE = {
  'header in other case becomes data': { failsAt: 1 },
  'header with space becomes data': { failsAt: 1 },
  'BOM defeats header': { rows: [['1', 'a']] },
  'BOM before a quote': { rows: column('a') },
  'double forms': { rows: column(1, 0.5, 5, 1000, 0.00001, -0, 1.5, 2, 7, null), refused: [9, 11, 12] },
  'float rounding': { rows: column(0.1, 3.4028235e38), refused: [2, 4, 5, 6] },
  'date day overflow rolls': { rows: [], refused: [1, 2, 3, 4] },
  'date zero parts roll back': { rows: [], refused: [1, 2] },
  'date all zero': { rows: [], refused: [1] },
  'date month 13 at full width': { rows: [], refused: [1] },
  'date month 13 at short width': { rows: [], refused: [1] },
  'date compact': { rows: column('2023-01-02', '2023-01-02'), refused: [2, 4] },
  'date compact all zero': { rows: [], refused: [1] },
  'date day first': { rows: column('2023-01-02', '1582-10-10'), refused: [2, 3] },
  'datetime ignores any tail': { rows: column('2023-01-02 03:04:05.999'), refused: [2, 3, 4] },
  'datetime overflow rolls': { rows: [], refused: [1, 2, 3] },
  'datetime T pattern': { rows: column('2023-01-02 03:04:05'), refused: [2] },
  'datetime compact': { rows: column('2023-01-02 03:04:05'), refused: [2] },
  'datetime millisecond pattern': {
    rows: column('2023-01-02 03:04:05.999', '2023-01-02 03:04:05.5', '2023-01-02 03:04:05.123456'),
  },
  'malformed UTF-8 is replaced': { rows: [], refused: [1] },
  'write Windows-31J with unmappable': { outputHex: '955c874081600d0a', refused: [2] },
  'write Shift_JIS with unmappable': { outputHex: '955c874081600d0a' },
};

/** WindGate refuses an ordinary file. Windlass reads it. */
const REFUSED_BY_WINDGATE = {
  'blank line, two columns': {
    rows: [
      ['a', 'b'],
      ['c', 'd'],
    ],
  },
  'blank last line, two columns': { rows: [['a', 'b']] },
  'BOM before a number': { rows: column(1) },
};

/** The same numbers in other digits: the shortest of a float, and the plain ones of a DECIMAL of negative scale. */
const SPELT_OTHERWISE = {
  'write double, not shortest before JDK 19': { output: '2.0E23\r\n1.0E23\r\n2.82879384806159E17\r\n' },
  'write decimal': {
    output:
      '0\r\n0.00\r\n1.50\r\n-12.345\r\n1000\r\n1000\r\n120000\r\n0.000001\r\n1E-7\r\n1.2300E-7\r\n0E-8\r\n' +
      '123456789012345678901234567890.123456789\r\n',
  },
};

export const EXCEPTIONS = { ...CHANGED_BY_WINDGATE, ...REFUSED_BY_WINDGATE, ...SPELT_OTHERWISE };
