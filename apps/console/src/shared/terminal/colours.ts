import type { IBufferCell } from '@xterm/xterm';

export const COLOURS: string[] = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

/** The 256 colours: the theme's 16, a cube of 6 levels a side, and 24 greys. */
function fromPalette(index: number): string {
  if (index < 16) return `var(--ansi-${index < 8 ? '' : 'bright-'}${COLOURS[index % 8]})`;
  const level = (step: number): number => Math.floor((index - 16) / step) % 6;
  const parts = [36, 6, 1].map((step) => (index < 232 ? level(step) && 55 + 40 * level(step) : 8 + 10 * (index - 232)));
  return `rgb(${parts.join(' ')})`;
}

function cssColour(colour: number, isRgb: boolean): string {
  return isRgb ? `#${colour.toString(16).padStart(6, '0')}` : fromPalette(colour);
}

/** A cell's colours, as CSS. */
export function coloursOf(cell: IBufferCell | undefined): { text: string; background: string } {
  return {
    text: !cell || cell.isFgDefault() ? 'var(--terminal-text)' : cssColour(cell.getFgColor(), cell.isFgRGB()),
    background: !cell || cell.isBgDefault() ? 'var(--terminal-bg)' : cssColour(cell.getBgColor(), cell.isBgRGB()),
  };
}
