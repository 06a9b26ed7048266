export const KEYS = {
  up: '\x1b[A',
  down: '\x1b[B',
  backspace: '\x7f',
  enter: '\r',
  esc: '\x1b',
  shiftTab: '\x1b[Z',
} as const;
