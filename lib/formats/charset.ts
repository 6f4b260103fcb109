import type { Charset } from '../core/contracts/charset.js';
import { quoted, WindlassError } from '../core/errors.js';
import { peek } from '../core/peek.js';
import { withTables } from './character-table.js';

const JAVA_NAMES: Record<string, string> = {
  cp932: 'ms932',
  euc_jp: 'euc-jp',
  iso2022jp: 'iso-2022-jp',
  iso8859_1: 'latin1',
  'latin-1': 'latin1',
  utf16: 'utf-16',
};
const JAPANESE = new Set(['shift_jis', 'euc-jp', 'iso-2022-jp']);

/** JIS and Microsoft give these bytes different characters; the library's tables are Microsoft's. */
const JIS_VARIANTS = '〜‖−¢£¬—';
const MICROSOFT_VARIANTS = '～∥－￠￡￢―';

/** Written as the bytes of a backslash and a tilde, which Japanese fonts draw as these. */
const ASCII_LOOK_ALIKES = '¥‾';

/** The library would write these at full width in ISO-2022-JP. */
const HALF_WIDTH_KANA = /[\uff61-\uff9f]/;

const INVALID_UTF8 = Buffer.of(0xff);

/** Loads a charset by name. Returns undefined for UTF-8, which needs no conversion. */
export async function findCharset(name: string | undefined): Promise<Charset | undefined> {
  if (name === undefined || /^utf-?8$/i.test(name)) return undefined;
  const label = JAVA_NAMES[name.toLowerCase()] ?? name.toLowerCase();
  const { normalizeEncoding } = await import('@exodus/bytes/encoding.js');
  const encoding = normalizeEncoding(label) ?? '';
  if (encoding.startsWith('utf-16')) return utf16(name, label === 'utf-16' ? undefined : encoding);
  if (JAPANESE.has(encoding)) return japanese(name, encoding, /932|31j/.test(label));
  if (/^(?:windows|iso-8859)-\d+$/.test(encoding) && !label.includes('ascii')) {
    // The WHATWG standard treats Latin-1 as Windows-1252, but here it means ISO-8859-1.
    const isLatin1 = encoding === 'windows-1252' && !label.includes('1252');
    return singleByte(name, isLatin1 ? 'iso-8859-1' : label.startsWith('iso-8859-') ? label : encoding);
  }
  const known = 'UTF-8, UTF-16, Windows-1250 to 1258, Latin-1, Shift_JIS, Windows-31J, EUC-JP or ISO-2022-JP';
  throw new WindlassError('USAGE', `the charset ${quoted(name)} is not known; use ${known}`);
}

async function singleByte(name: string, encoding: string): Promise<Charset> {
  const { createSinglebyteDecoder, createSinglebyteEncoder } = await import('@exodus/bytes/single-byte.js');
  const decode = createSinglebyteDecoder(encoding, true);
  const encode = createSinglebyteEncoder(encoding);
  const charset: Charset = {
    name,
    mark: '',
    keepsAscii: true,
    decode: (chunks) => toUtf8(chunks, (chunk) => markInvalid(decode(chunk))),
    encode: (text) => asBuffer(encode(text)),
  };
  return withTables(charset, () => 1, decode);
}

async function japanese(name: string, encoding: string, isMicrosoft: boolean): Promise<Charset> {
  const { createMultibyteDecoder, createMultibyteEncoder } = await import('@exodus/bytes/multi-byte.js');
  const encode = createMultibyteEncoder(encoding);
  const changed =
    (isMicrosoft ? JIS_VARIANTS : MICROSOFT_VARIANTS) + (encoding === 'iso-2022-jp' ? '' : ASCII_LOOK_ALIKES);
  const lookAlikes = new RegExp(`[${changed}]`, 'g');
  const toJis = swapper(MICROSOFT_VARIANTS, JIS_VARIANTS);
  const toMicrosoft = swapper(JIS_VARIANTS, MICROSOFT_VARIANTS);
  const asStated = (text: string): string => (isMicrosoft ? text : toJis(text));
  const charset: Charset = {
    name,
    mark: '',
    keepsAscii: encoding !== 'iso-2022-jp',
    decode(chunks) {
      const decode = createMultibyteDecoder(encoding, true);
      return toUtf8(chunks, (chunk, more) => markInvalid(asStated(decode(chunk, more))));
    },
    encode(text, onLookAlike) {
      if (encoding === 'iso-2022-jp' && HALF_WIDTH_KANA.test(text)) throw new RangeError('half-width kana');
      const bytes = asBuffer(encode(toMicrosoft(text)));
      text.match(lookAlikes)?.forEach(onLookAlike);
      return bytes;
    },
  };
  if (encoding !== 'shift_jis') return charset;
  const decodeOne = createMultibyteDecoder(encoding, true);
  return withTables(charset, shiftJisLength, (bytes) => asStated(decodeOne(bytes, false)));
}

function shiftJisLength(first: number): number {
  return (first >= 0x81 && first <= 0x9f) || first >= 0xe0 ? 2 : 1;
}

/** Without a stated byte order, the file's mark gives it; big-endian is the standard's default. */
function utf16(name: string, stated: string | undefined): Charset {
  return {
    name,
    keepsAscii: false,
    mark: stated ? '' : '\ufeff',
    async *decode(all) {
      let encoding = stated;
      const chunks = await peek(all, ([first]) => {
        if (first !== undefined) encoding ??= first === 0xff ? 'utf-16le' : 'utf-16be';
        return encoding === undefined;
      });
      // U+FFFD is a character of UTF-16 too, so only a strict decoder can tell that bytes were bad.
      const [lenient, strict] = [false, true].map(
        (fatal) => new TextDecoder(encoding, { fatal, ignoreBOM: true }),
      );
      yield* toUtf8(chunks, (chunk, stream) => {
        const text = lenient!.decode(chunk, { stream });
        try {
          return Buffer.from(strict!.decode(chunk, { stream }));
        } catch {
          return markInvalid(text);
        }
      });
    },
    encode: (text) =>
      stated === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16(),
  };
}

async function* toUtf8(
  chunks: AsyncIterable<Buffer>,
  decode: (chunk: Buffer, more: boolean) => Buffer,
): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield decode(chunk, true);
  yield decode(Buffer.alloc(0), false);
}

function markInvalid(text: string): Buffer {
  if (!text.includes('\ufffd')) return Buffer.from(text);
  return Buffer.concat(text.split('\ufffd').flatMap((part) => [INVALID_UTF8, Buffer.from(part)])).subarray(1);
}

function swapper(from: string, to: string): (text: string) => string {
  const pattern = new RegExp(`[${from}]`, 'g');
  return (text) => text.replace(pattern, (character) => to[from.indexOf(character)]!);
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
