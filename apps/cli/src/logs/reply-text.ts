import { layOut } from './transcript-text.ts';

/** The start of a colour code, which is shown as nothing once it is whole. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with an escape
const UNFINISHED = /(\x1b(\[[\d;]*)?|\r)$/;

/** The entry without its line's end. As the text grows, this only grows too. */
function entryOf(text: string): string {
  if (!text.trim()) return '';
  return layOut({ type: 'assistant.message', data: { text }, at: '' }, ['Agent', text]).trimEnd();
}

/** A reply that comes in pieces. Each method gives what is to be printed next, so that no word is printed twice. */
export class ReplyText {
  readonly id: string;
  #text = '';
  /** How much of the text has been printed, and where in it the entry that is still open began. */
  #printed = 0;
  #entryStart = 0;

  constructor(id: string) {
    this.id = id;
  }

  add(piece: string): void {
    this.#text += piece;
  }

  /** What has come and is not printed yet. It leaves the line open. */
  catchUp(): string {
    const shown = entryOf(this.#text.slice(this.#entryStart, this.#printed));
    this.#printed = this.#text.replace(UNFINISHED, '').length;
    return entryOf(this.#text.slice(this.#entryStart, this.#printed)).slice(shown.length);
  }

  /** Makes way for another entry. The rest of the reply then gets a label of its own. */
  endLine(): string {
    const isOpen = entryOf(this.#text.slice(this.#entryStart, this.#printed)) !== '';
    this.#entryStart = this.#printed;
    return isOpen ? '\n' : '';
  }

  /** The rest of its whole message. That may be cut shorter than the pieces, or mask what they did not. */
  complete(whole: string): string {
    const printed = this.#text.slice(0, this.#printed);
    let same = 0;
    while (same < printed.length && printed[same] === whole[same]) same++;
    if (same === printed.length) this.#text = whole;
    const end = this.catchUp() + this.endLine();
    if (same === printed.length || whole.slice(same) === '…') return end;
    const rest = entryOf(whole.slice(whole.slice(0, same).lastIndexOf('\n') + 1));
    return rest ? `${end}${rest}\n` : end;
  }
}
