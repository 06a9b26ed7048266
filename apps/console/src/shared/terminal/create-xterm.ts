import '@xterm/xterm/css/xterm.css';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { type ITheme, Terminal } from '@xterm/xterm';
import { takeClipboardKey } from './clipboard-keys.ts';
import { COLOURS } from './colours.ts';
import { FONT_PX } from './fit.ts';
import { guardErase } from './guard-erase.ts';
import { muteReplies } from './mute-replies.ts';

const SCROLLBACK_LINES = 5000;

function themeFrom(token: (name: string) => string): ITheme {
  const palette = COLOURS.flatMap((name) => [
    [name, token(`--ansi-${name}`)],
    [`bright${name.replace(/^./, (letter) => letter.toUpperCase())}`, token(`--ansi-bright-${name}`)],
  ]);
  return {
    ...Object.fromEntries(palette),
    background: token('--terminal-bg'),
    foreground: token('--terminal-text'),
    cursor: token('--terminal-text'),
    selectionBackground: token('--terminal-selection'),
  };
}

/** Tab belongs to the program, so F6 calls `onLeave` for those who use no pointer. */
export function createXterm(parent: HTMLElement, onLeave: () => void): Terminal {
  const style = getComputedStyle(parent);
  const token = (name: string): string => style.getPropertyValue(name).trim();
  const xterm = new Terminal({
    allowProposedApi: true,
    fontFamily: token('--font-mono'),
    fontSize: FONT_PX,
    lineHeight: 1.15,
    scrollback: SCROLLBACK_LINES,
    theme: themeFrom(token),
  });
  xterm.loadAddon(new Unicode11Addon());
  xterm.unicode.activeVersion = '11';
  muteReplies(xterm);
  guardErase(xterm);
  xterm.attachCustomKeyEventHandler((event) => {
    if (event.key !== 'F6') return !takeClipboardKey(xterm, event);
    event.preventDefault();
    if (event.type === 'keydown') onLeave();
    return false;
  });
  xterm.open(parent);
  return xterm;
}
