/** Drops what only spells a number: its sign of zero, the zeros around it and the place of its exponent. */
function plainNumber(text) {
  const parts = /^(-?)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i.exec(text);
  if (!parts) return text;
  const [, sign, whole, fraction, exponent = 0] = parts;
  const digits = (whole + fraction).replace(/0+$/, '');
  const significant = digits.replace(/^0+/, '');
  return significant ? `${sign}${significant}e${Number(exponent) + whole.length - digits.length}` : '0';
}

const plainTime = (text) => text.replace(/\.0*$|(\.\d*?)0+$/, '$1');
const plainMoment = (text) =>
  plainTime(text.replace('T', ' ').replace(/(?:Z|\+00)$/, ''))
    .replace(' 00:00:00.', ' 00:00:00,')
    .replace(/ 00:00:00$/, '');

const declared = (postgres, mysql, sqlite, values) => ({ postgres, mysql, sqlite, values });

/**
 * The kinds of column. Each has types, with their declarations and edge values, and `plain`, which gives every
 * client's text of one value the same spelling. Any type may be loaded into any other of its kind.
 */
export const KINDS = {
  number: {
    plain: plainNumber,
    types: [
      declared('smallint', 'smallint', 'SMALLINT', ['0', '-1', '32767', '-32768']),
      declared('bigint', 'bigint', 'INTEGER', [
        '7',
        '9007199254740993',
        '9223372036854775807',
        '-9223372036854775808',
      ]),
      declared('numeric(5,2)', 'decimal(5,2)', 'DECIMAL(5,2)', ['9.99', '100.00', '-0.01', '999.99', '0.50']),
      declared('numeric(38,12)', 'decimal(38,12)', 'DECIMAL_TEXT(38,12)', [
        '0.000000000001',
        '2.250000000000',
        '-12345678901234567890123456.123456789012',
      ]),
      declared('double precision', 'double', 'REAL', [
        '0.1',
        '0.30000000000000004',
        '-2.5',
        '1e+21',
        '1.7976931348623157e+308',
        '2.2250738585072014e-308',
      ]),
    ],
  },
  text: {
    plain: (text) => text,
    types: [
      declared('text', 'longtext CHARACTER SET utf8mb4', 'TEXT', [
        '',
        ' a ',
        'NULL',
        '\\N',
        '\\.',
        'a\tb',
        'a\r\nb\n',
        '"a",\'b\'',
        'C:\\new\\',
        '表😀',
        '\ufeffa',
        'e\u0301',
        '?',
        '007',
      ]),
      declared('varchar(3)', 'varchar(3) CHARACTER SET latin1', 'VARCHAR(3)', ['', 'ab ', 'é', 'AB', 'x%_']),
    ],
  },
  boolean: {
    plain: (text) => ({ true: '1', false: '0' })[text] ?? text,
    types: [declared('boolean', 'boolean', 'BOOLEAN', ['0', '1'])],
  },
  moment: {
    plain: plainMoment,
    types: [
      declared('date', 'date', 'DATE', ['1000-01-01', '1582-10-10', '2024-02-01', '9999-12-31']),
      declared('timestamp(0)', 'datetime', 'DATETIME', ['1970-01-01 00:00:00', '2024-03-10 02:30:00']),
      declared('timestamp', 'datetime(6)', 'DATETIME', [
        '1969-12-31 23:59:59.999999',
        '2024-01-02 00:00:00.5',
        '9999-12-31 23:59:59.999999',
      ]),
    ],
  },
  instant: {
    plain: plainMoment,
    types: [
      declared('timestamptz', 'timestamp(6) NULL', 'TIMESTAMPTZ', [
        '1970-01-01 00:00:01',
        '2024-11-03 09:30:00.000001',
        '2038-01-19 03:14:07',
      ]),
    ],
  },
  time: {
    plain: plainTime,
    types: [
      declared('time(0)', 'time', 'TIME', ['00:00:00', '12:30:00']),
      declared('time', 'time(6)', 'TIME', ['23:59:59.999999', '00:00:00.5']),
    ],
  },
  bytes: {
    plain: (text) => text,
    types: [declared('bytea', 'longblob', 'BLOB', ['', '00', '5c4e', '0a0d091a27', 'ff00fe', '4f736c6f'])],
  },
};

/** A value as SQL. The adapters' sessions are in UTC. */
export function literal(family, kind, value) {
  if (value === null) return 'NULL';
  if (kind === 'bytes') return family === 'postgres' ? `'\\x${value}'` : `x'${value}'`;
  if (kind === 'instant' && family === 'sqlite') return `'${value.replace(' ', 'T')}Z'`;
  return `'${(family === 'mysql' ? value.replaceAll('\\', '\\\\') : value).replaceAll("'", "''")}'`;
}
