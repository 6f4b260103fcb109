import { typeArguments } from '../../../lib/core/contracts/sql.js';
import type { NewColumn } from '../../../lib/core/contracts/table.js';
import { lengthsOf } from './lengths.js';
import { BEYOND_BMP } from './enums.js';
import { fitRowSize } from './row-size.js';
import { COMMENT_PREFIX, scaleComment } from './types.js';

const MAX_PRECISION = 65;
const MAX_SCALE = 30;
const MAX_TIME_SCALE = 6;

/** A guessed DECIMAL has at least this many places, and this many more than were seen, for the rows of later loads. */
const GUESSED_SCALE = 18;
const SPARE_PLACES = 4;

const COLLATED = / CHARACTER SET (\w+) COLLATE (\w+)(?= COMMENT '[\w:]+'$|$)/;

export function flavourOf(isMariaDb: boolean): string {
  return isMariaDb ? 'mariadb' : 'mysql';
}

/** The types that hold the columns exactly, whatever the server's defaults. */
export function declarationsOf(columns: readonly NewColumn[], isMariaDb: boolean): string[] {
  const lengths = lengthsOf(columns);
  const declarations = columns.map((column, at) => {
    const { type, override, inKey } = column;
    const stated = override ?? reusedDeclaration(column, isMariaDb);
    if (stated !== undefined) return stated;
    const length = lengths[at];
    if (type === 'BINARY') return length === undefined ? 'longblob' : `varbinary(${length})`;
    if (type !== 'TEXT') return fixedDeclaration(column, isMariaDb);
    const own = COLLATED.exec(otherServersDeclaration(column, isMariaDb) ?? '')?.[2];
    // Keys that differ only in case, accents or trailing spaces must stay different.
    const collation = inKey ? exactCollation(isMariaDb) : own && nearestCollation(own, isMariaDb);
    return `${length === undefined ? 'longtext' : `varchar(${length})`} CHARACTER SET utf8mb4${collation ? ` COLLATE ${collation}` : ''}`;
  });
  return fitRowSize(columns, declarations, isMariaDb);
}

function otherServersDeclaration({ native }: NewColumn, isMariaDb: boolean): string | undefined {
  return native?.database === flavourOf(!isMariaDb) ? native.declaration : undefined;
}

/** The two servers share their types, but for JSON and a few of MariaDB's, and share their older collations. */
function reusedDeclaration(column: NewColumn, isMariaDb: boolean): string | undefined {
  const { native, inKey } = column;
  const isOwn = native?.database === flavourOf(isMariaDb);
  const declaration = isOwn ? native.declaration : otherServersDeclaration(column, isMariaDb);
  if (declaration === undefined || (!isOwn && /^(?:json|uuid|inet|vector)/.test(declaration)))
    return undefined;
  const [, charset, collation] = COLLATED.exec(declaration) ?? [];
  if (collation === undefined) return declaration;
  // A strict server refuses members that its collation takes for the same, as the older ones do all emoji.
  const hasEmoji = BEYOND_BMP.test(declaration) && !collation.endsWith('_bin');
  if ((isOwn || isCommonCollation(collation)) && !hasEmoji) return declaration;
  // In utf8mb4 its length might no longer fit the row or the key.
  if (charset !== 'utf8mb4' && !/^(?:enum|set)\(/.test(declaration)) return undefined;
  const nearest = inKey || hasEmoji ? exactCollation(isMariaDb) : nearestCollation(collation, isMariaDb);
  return declaration.replace(COLLATED, ` CHARACTER SET utf8mb4 COLLATE ${nearest}`);
}

function fixedDeclaration(
  { type, precision, scale, seenScale, native }: NewColumn,
  isMariaDb: boolean,
): string {
  const timeScale = typeArguments(Math.min(scale ?? MAX_TIME_SCALE, MAX_TIME_SCALE));
  switch (type) {
    case 'BOOLEAN':
      return 'tinyint(1)';
    case 'BYTE':
      return 'tinyint';
    case 'SHORT':
      return 'smallint';
    case 'LONG':
      return 'bigint';
    case 'DECIMAL': {
      if (!precision && scale === undefined && seenScale !== undefined) {
        const roomyScale = Math.min(Math.max(seenScale + SPARE_PLACES, GUESSED_SCALE), MAX_SCALE);
        return `decimal(${MAX_PRECISION},${roomyScale})${scaleComment(seenScale)}`;
      }
      const places = Math.min(Math.max(scale ?? (precision ? 0 : MAX_SCALE), 0), MAX_SCALE);
      const digits = precision ? Math.max(precision - (scale ?? 0), 0) + places : MAX_PRECISION;
      return `decimal(${Math.min(digits, MAX_PRECISION)},${places})`;
    }
    case 'JSON':
      // MariaDB's JSON is text. MySQL's normalizes a document, which is harmless only if it comes from jsonb.
      return isMariaDb || native?.declaration === 'jsonb'
        ? 'json'
        : `longtext CHARACTER SET utf8mb4 COMMENT '${COMMENT_PREFIX}JSON'`;
    case 'UUID':
      return `char(36) CHARACTER SET ascii COMMENT '${COMMENT_PREFIX}UUID'`;
    case 'TIME':
    case 'DATETIME':
      return type.toLowerCase() + timeScale;
    case 'TIMESTAMPTZ':
      // TIMESTAMP holds only the years 1970 to 2038.
      return `datetime${timeScale} COMMENT '${COMMENT_PREFIX}TIMESTAMPTZ'`;
    default:
      return type.toLowerCase();
  }
}

/** The collations that MySQL and MariaDB both have. */
const COMMON_COLLATION =
  /^(?!gb18030)[a-z\d]+_(?:bin|unicode_520_ci|(?!myanmar|tolower|croatian)[a-z]+\d?_c[is])$/;

/** A collation that distinguishes any two texts, even by trailing spaces. */
function exactCollation(isMariaDb: boolean): string {
  return isMariaDb ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin';
}

function isCommonCollation(collation: string): boolean {
  return COMMON_COLLATION.test(collation);
}

/**
 * For a collation of the other server: one of utf8mb4 that ignores case and accents only if the original ignores both.
 */
function nearestCollation(collation: string, isMariaDb: boolean): string {
  if (!/(?<!_as)_ci$/.test(collation)) return exactCollation(isMariaDb);
  return isMariaDb ? 'utf8mb4_unicode_520_nopad_ci' : 'utf8mb4_0900_ai_ci';
}
