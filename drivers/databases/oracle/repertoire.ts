import type { Session } from './session.js';

/** Few enough that one VARCHAR2 holds them in any character set. */
const CHARACTERS_PER_QUESTION = 200;

/** Every character set has the rest. */
const DOUBTFUL = /[^\w ,.:-]/gu;

export function isUnicode({ charset }: Session): boolean {
  return charset.endsWith('UTF8');
}

/** The server replaces a character that its set lacks, without a word. So each is first sent there and back. */
export class Repertoire {
  private readonly session: Session;
  private readonly survives = new Map<string, boolean>();

  constructor(session: Session) {
    this.session = session;
  }

  /** The first of the texts that would be changed, and why. */
  async firstLoss(texts: readonly string[]): Promise<{ index: number; reason: string } | undefined> {
    const characters = [...new Set(texts.join('').match(DOUBTFUL))];
    await this.learn(characters.filter((character) => !this.survives.has(character)));
    const isLost = (character: string): boolean => !this.survives.get(character);
    if (!characters.some(isLost)) return undefined;
    const index = texts.findIndex((text) => text.match(DOUBTFUL)?.some(isLost));
    const code = texts[index]!.match(DOUBTFUL)!.find(isLost)!.codePointAt(0)!;
    const character = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    return {
      index,
      reason: `has ${character}, which the character set ${this.session.charset} would replace`,
    };
  }

  private async learn(characters: string[]): Promise<void> {
    while (characters.length > 0) {
      const asked = characters.splice(0, CHARACTERS_PER_QUESTION);
      const [answer] = await this.session.rows<[string]>('SELECT :text FROM dual', { text: asked.join(' ') });
      const returned = answer![0].split(' ');
      // One that came back as a space would shift the others.
      if (returned.length !== asked.length && asked.length > 1) {
        for (const character of asked) await this.learn([character]);
      } else asked.forEach((character, at) => this.survives.set(character, returned[at] === character));
    }
  }
}
