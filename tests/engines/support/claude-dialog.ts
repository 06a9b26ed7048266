import { expect } from 'vitest';

/** Claude Code ignores keys for a moment after it opens a dialog, so this sees the selection move before it presses. */
export async function pressAtDialog(terminal, key: string): Promise<void> {
  const move = (arrow: string, from: RegExp) => async () => {
    const screen = await terminal.screen();
    if (from.test(screen)) terminal.type(arrow);
    return screen;
  };
  const [first, other] = [/❯ 1\. Yes/, /❯ [2-9]\./];
  await expect.poll(move('\x1b[B', first), { interval: 400 }).toMatch(other);
  // Another option may be a text field, which would take the key as text.
  await expect.poll(move('\x1b[A', other), { interval: 400 }).toMatch(first);
  terminal.type(key);
}

/** Esc is repeated for the same reason, but slowly, since two in a row open another dialog. */
export async function escapeDialog(terminal): Promise<void> {
  const footer = /esc to (close|cancel)/i;
  await expect.poll(terminal.screen).toMatch(footer);
  let pressedAt = 0;
  const press = async () => {
    const screen = await terminal.screen();
    if (footer.test(screen) && Date.now() - pressedAt > 3000) {
      pressedAt = Date.now();
      terminal.type('\x1b');
    }
    return screen;
  };
  await expect.poll(press).not.toMatch(footer);
}
