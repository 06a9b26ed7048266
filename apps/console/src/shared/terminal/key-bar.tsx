import type { Terminal } from '@xterm/xterm';
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CornerDownLeft, type LucideIcon } from 'lucide-react';
import type { ReactNode, RefObject } from 'react';

const KEYS: [name: string, sequence: string, icon?: LucideIcon][] = [
  ['Esc', '\x1b'],
  ['Tab', '\t'],
  ['Ctrl-C', '\x03'],
  ['Left', '\x1b[D', ArrowLeft],
  ['Up', '\x1b[A', ArrowUp],
  ['Down', '\x1b[B', ArrowDown],
  ['Right', '\x1b[C', ArrowRight],
  ['Enter', '\r', CornerDownLeft],
];

/** The keys that an on-screen keyboard lacks. */
export function KeyBar({ xterm, live }: { xterm: RefObject<Terminal | null>; live: boolean }): ReactNode {
  function press(sequence: string): void {
    // A full-screen program may have asked for the other spelling of the arrows.
    xterm.current?.input(xterm.current.modes.applicationCursorKeysMode ? sequence.replace('[', 'O') : sequence);
  }

  return (
    <fieldset className="key-bar" aria-label="Keys" data-repeats disabled={!live}>
      {KEYS.map(([name, sequence, Icon]) => (
        <button
          key={name}
          type="button"
          aria-label={name}
          // The focus stays where it is, so the keyboard neither opens nor closes.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => press(sequence)}
        >
          {Icon ? <Icon /> : name}
        </button>
      ))}
    </fieldset>
  );
}
