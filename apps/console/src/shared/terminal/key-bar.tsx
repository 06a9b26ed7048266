import type { Terminal } from '@xterm/xterm';
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CornerDownLeft, type LucideIcon } from 'lucide-react';
import { type ReactNode, type RefObject, useState } from 'react';
import type { Viewer } from './viewer.ts';

type Key = [name: string, sequence: string, icon?: LucideIcon];

/** Ctrl sends nothing itself. */
const KEYS: Key[] = [
  ['Esc', '\x1b'],
  ['Tab', '\t'],
  ['Shift-Tab', '\x1b[Z'],
  ['Ctrl', ''],
  ['Ctrl-C', '\x03'],
  ['Left', '\x1b[D', ArrowLeft],
  ['Up', '\x1b[A', ArrowUp],
  ['Down', '\x1b[B', ArrowDown],
  ['Right', '\x1b[C', ArrowRight],
  ['Enter', '\r', CornerDownLeft],
];

type Props = { xterm: RefObject<Terminal | null>; viewer: RefObject<Viewer | null>; live: boolean };

/** The keys that an on-screen keyboard lacks. */
export function KeyBar({ xterm, viewer, live }: Props): ReactNode {
  const [isCtrlDown, setCtrlDown] = useState(false);

  function press(sequence: string): void {
    // A full-screen program may have asked for the other spelling of the arrows.
    const isRespelt = xterm.current?.modes.applicationCursorKeysMode && /[A-D]$/.test(sequence);
    xterm.current?.input(isRespelt ? sequence.replace('[', 'O') : sequence);
  }

  function toggleCtrl(): void {
    if (isCtrlDown) viewer.current?.ctrl.release();
    else {
      viewer.current?.ctrl.hold(() => setCtrlDown(false));
      setCtrlDown(true);
      // The next key is most likely a letter, which needs the keyboard.
      xterm.current?.focus();
    }
  }

  return (
    <fieldset className="key-bar" aria-label="Keys" data-repeats disabled={!live}>
      {KEYS.map(([name, sequence, Icon]) => (
        <button
          key={name}
          type="button"
          aria-label={name}
          aria-pressed={sequence ? undefined : isCtrlDown}
          // The focus stays where it is, so the keyboard neither opens nor closes.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => (sequence ? press(sequence) : toggleCtrl())}
        >
          {Icon ? <Icon /> : name}
        </button>
      ))}
    </fieldset>
  );
}
