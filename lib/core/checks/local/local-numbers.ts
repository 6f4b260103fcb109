import { quoted } from '../../errors.js';
import { advice, spelled } from '../../options/advice.js';
import { Evidence, type Respelled } from './evidence.js';

export type DecimalMark = '.' | ',';

export interface NumberMarks {
  readonly decimal?: DecimalMark;
  /** Empty if digits are never grouped. */
  readonly thousands?: string;
}

function formWith(decimal: DecimalMark): RegExp {
  const grouped = String.raw`[1-9]\d{0,2}([${otherMark(decimal)}' ])\d{3}(?:\1\d{3})*`;
  return new RegExp(String.raw`^[-+]?(?=[.,]?\d)(?:\d*|${grouped})(?:[${decimal}]\d+)?(?:[eE][-+]?\d+)?$`);
}

export function otherMark(mark: DecimalMark): DecimalMark {
  return mark === '.' ? ',' : '.';
}

const FORMS = { '.': formWith('.'), ',': formWith(',') };
const NAMES: Record<string, string> = { '.': 'point', ',': 'comma', ' ': 'space', "'": 'apostrophe' };
const ACCOUNTING = /^\((\d[\d.,' ]*)\)$|^(\d[\d.,' ]*)-$/;
const WITH_UNIT = /^-?\p{Sc} ?-?[\d.,' ]*$|^-?\d[\d.,' ]*[\p{Sc}%]$/u;
/** Text that could also be a list of two integers, which `0,05`, `-0,5` and `1.234,5` could not. */
const PAIR = /^(?:0|-?[1-9]\d*),(?:0|[1-9]\d*)$/;
const NOT_ASCII = /[^ -~]/;
const FULL_WIDTH = /[\uff0b-\uff19]/;
const decimalHint = (): string => `${advice('in', 'decimal', '.')} or ${spelled('in', 'decimal', ',')}`;

/** Reads the numbers of one column of one file, whatever marks they have. */
export class LocalNumbers {
  readonly evidence: Evidence<DecimalMark>;
  /** For each of `.` and `,` seen in an unambiguous value, that value's decimal mark. */
  readonly implied = new Map<string, DecimalMark>();
  /** The point was assumed to be the decimal mark, although the file does not prove it. */
  assumesPoint = false;
  /** In a comma-separated file, the number of values seen that could be decimals or lists. */
  pairs = 0;
  private readonly stated: NumberMarks;
  private commas: 'unseen' | 'pairs' | 'decimal';

  constructor({ thousands, decimal }: NumberMarks, isBetweenCommas: boolean) {
    const mark = decimal ?? (thousands === '.' || thousands === ',' ? otherMark(thousands) : undefined);
    this.stated = { thousands, decimal: mark };
    this.evidence = new Evidence(mark);
    this.commas = isBetweenCommas && mark === undefined ? 'unseen' : 'decimal';
  }

  /** Every value with a possible decimal comma could also be a list, such as `1,5`. */
  get mayBeLists(): boolean {
    return this.commas === 'pairs';
  }

  /** A value such as `1,5` is known to be no list. */
  get hasDecimalCommas(): boolean {
    return this.commas === 'decimal';
  }

  get hasStatedMarks(): boolean {
    return this.stated.decimal !== undefined;
  }

  /** Whether `1.234` can be read as a plain decimal. */
  get pointIsPlain(): boolean {
    const { reading, chosen, isUndecided } = this.evidence;
    return chosen === undefined ? !isUndecided : reading === '.' && !this.assumesPoint;
  }

  get hasStatedGroups(): boolean {
    return Boolean(this.stated.thousands);
  }

  /** Records a value. Returns whether it is a number. */
  see(cell: string): boolean {
    const text = signed(inAscii(cell));
    const marks = this.marksOf(text);
    if (marks.length === 1) {
      this.evidence.addUnambiguous(marks[0]!, cell);
      if (marks[0] === ',' && this.commas !== 'decimal') {
        this.commas = PAIR.test(text) ? 'pairs' : 'decimal';
        this.pairs++;
      }
      if (this.mayBeLists && marks[0] === ',') return true;
      for (const mark of '.,') if (text.includes(mark)) this.implied.set(mark, marks[0]!);
    } else if (marks.length === 2 && /[.,]/.test(text)) this.evidence.addAmbiguous(text);
    return marks.length > 0;
  }

  /** Returns undefined if the value is not a number. With `isGuessed`, a value that could be a code is refused. */
  read(cell: string, isGuessed: boolean, isWhole: boolean): Respelled | undefined {
    const ascii = inAscii(cell);
    const text = signed(ascii);
    const marks = this.marksOf(text);
    if (marks.length === 0)
      return WITH_UNIT.test(text) ? { refusal: 'has a unit, which a number cannot hold' } : undefined;
    if (isGuessed && (text !== ascii || FULL_WIDTH.test(cell)))
      return { refusal: 'may be a number or a code; a model or an existing table can give the type' };

    const { evidence, stated } = this;
    // In an integer column, `1.234` is more likely to have a thousands mark than three decimal places.
    const reading = isWhole && this.assumesPoint ? undefined : evidence.reading;
    const mark = marks.length === 1 ? marks[0] : /[.,]/.test(text) ? reading : '.';
    if (mark === undefined) {
      const readings = `${quoted(text.replace(',', '.'))} or ${quoted(text.replace(/[.,]/, ''))}`;
      return { refusal: `could be ${readings}; ${decimalHint()}` };
    }
    if (marks.length === 1 && !evidence.addUnambiguous(mark, cell)) {
      return {
        refusal: stated.decimal
          ? `does not fit ${spelled('in', 'decimal', stated.decimal)}`
          : `does not have the decimal mark of ${quoted(evidence.example!)} in the same column; ${decimalHint()}`,
      };
    }
    if (isGuessed && mark === ',' && this.commas !== 'decimal' && PAIR.test(text))
      return { refusal: `could be a list or a decimal; if it is a number, ${advice('in', 'decimal', ',')}` };
    const group = FORMS[mark].exec(text)![1];
    const guess = this.guessIn(text, mark, group);
    return {
      text: (group ? text.replaceAll(group, '') : text).replace(',', '.'),
      how: guess ?? (text === ascii ? undefined : 'with accounting signs'),
      option: guess === undefined ? undefined : group && !stated.thousands ? 'thousands' : 'decimal',
    };
  }

  private guessIn(text: string, mark: DecimalMark, group: string | undefined): string | undefined {
    const { decimal, thousands } = this.stated;
    if (decimal) return undefined;
    if (group && !thousands) return `with a thousands ${NAMES[group]}`;
    const isGuess = text.includes(mark) && (mark === ',' || this.assumesPoint);
    return isGuess ? `with a decimal ${NAMES[mark]}` : undefined;
  }

  /** The decimal marks under which the text is a number. */
  private marksOf(text: string): DecimalMark[] {
    const { thousands } = this.stated;
    return (['.', ','] as const).filter((mark) => {
      const match = FORMS[mark].exec(text);
      return match && (thousands === undefined || (match[1] ?? thousands) === thousands);
    });
  }
}

function inAscii(cell: string): string {
  const text = cell.trim();
  if (!NOT_ASCII.test(text)) return text;
  return text
    .replace(/[\u00a0\u2009\u202f]/g, ' ')
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize('NFKC'))
    .replaceAll('\u2019', "'")
    .replace('\u2212', '-');
}

function signed(text: string): string {
  return text.replace(ACCOUNTING, '-$1$2');
}
