const ARROWS = new Set(['A', 'B', 'C', 'D'].flatMap((letter) => [`\x1b[${letter}`, `\x1bO${letter}`]));

/** What a key sends while Ctrl is down, or undefined for text that is no single key. */
function withCtrl(key: string): string | undefined {
  if (ARROWS.has(key)) return `\x1b[1;5${key.at(-1)}`;
  if (key.length !== 1) return undefined;
  return /[ @-_a-z]/.test(key) ? String.fromCharCode(key.charCodeAt(0) & 0x1f) : key;
}

/** The key bar's Ctrl, which stays down for one key. */
export class StickyCtrl {
  #onRelease: (() => void) | undefined;

  hold(onRelease: () => void): void {
    this.#onRelease = onRelease;
  }

  release(): void {
    this.#onRelease?.();
    this.#onRelease = undefined;
  }

  apply(typed: string): string {
    const changed = this.#onRelease && withCtrl(typed);
    if (changed === undefined) return typed;
    this.release();
    return changed;
  }
}
