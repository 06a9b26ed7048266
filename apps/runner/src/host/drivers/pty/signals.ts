import type { Terminal } from '@xterm/headless';
import type { Signal } from '../../contract.ts';

/** Passes on what a program says of itself in OSC sequences, each time that it changes. */
export function watchSignals(terminal: Terminal, signals: Signal[], note: (name: string, value: string) => void): void {
  for (const { name, codes, pattern } of signals) {
    const wanted = new RegExp(pattern, 'u');
    let last: string | undefined;
    const onSequence = (text: string): boolean => {
      const value = wanted.exec(text)?.[1];
      try {
        if (value !== undefined && value !== last) note(name, value);
        last = value ?? last;
      } catch (error) {
        console.error(`Cannot record the "${name}" signal.`, error);
      }
      // Not handled, so that other signals and the terminal itself see it too.
      return false;
    };
    for (const code of codes) terminal.parser.registerOscHandler(code, onSequence);
  }
}
