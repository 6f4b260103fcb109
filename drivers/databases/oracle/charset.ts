import type { Session } from './session.js';

/** Few enough that one VARCHAR2 holds them in any character set. */
const CHARACTERS_PER_QUERY = 200;

/** The characters that some character set may lack. */
const MAY_BE_MISSING = /[^\w ,.:-]/gu;

export function isUnicode({ charset }: Session): boolean {
  return charset.endsWith('UTF8');
}

/** The server silently replaces a character that its character set lacks, so each is first tested by a round trip. */
export class CharsetChecker {
  private readonly survives = new Map<string, boolean>();

  constructor(private readonly session: Session) {}

  /** The first of the texts that would be changed, and why. */
  async firstLoss(texts: readonly string[]): Promise<{ index: number; reason: string } | undefined> {
    const characters = [...new Set(texts.join('').match(MAY_BE_MISSING))];
    await this.learn(characters.filter((character) => !this.survives.has(character)));
    const isLost = (character: string): boolean => !this.survives.get(character);
    if (!characters.some(isLost)) return undefined;
    const index = texts.findIndex((text) => text.match(MAY_BE_MISSING)?.some(isLost));
    const code = texts[index]!.match(MAY_BE_MISSING)!.find(isLost)!.codePointAt(0)!;
    const character = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    return {
      index,
      reason: `has ${character}, which the character set ${this.session.charset} would replace`,
    };
  }

  private async learn(characters: string[]): Promise<void> {
    while (characters.length > 0) {
      const asked = characters.splice(0, CHARACTERS_PER_QUERY);
      const [answer] = await this.session.rows<[string]>('SELECT :text FROM dual', { text: asked.join(' ') });
      const returned = answer![0].split(' ');
      // One that came back as a space would shift the others.
      if (returned.length !== asked.length && asked.length > 1) {
        for (const character of asked) await this.learn([character]);
      } else asked.forEach((character, at) => this.survives.set(character, returned[at] === character));
    }
  }
}
