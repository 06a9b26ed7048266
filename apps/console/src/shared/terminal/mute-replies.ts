import type { IFunctionIdentifier, Terminal } from '@xterm/xterm';

const CSI_QUERIES: IFunctionIdentifier[] = [
  { final: 'c' }, // primary device attributes
  { prefix: '>', final: 'c' }, // secondary device attributes
  { final: 'n' }, // status and cursor position
  { prefix: '?', final: 'n' },
  { intermediates: '$', final: 'p' }, // DECRQM
  { prefix: '?', intermediates: '$', final: 'p' },
];
/** The palette, foreground, background and cursor colours: asked for with `?`, and otherwise set. */
const COLOUR_OSCS = [4, 10, 11, 12];

/** The session's host answers the program's queries. A viewer's second answer would arrive as typing. */
export function muteReplies({ parser }: Terminal): void {
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
  for (const code of COLOUR_OSCS) parser.registerOscHandler(code, (data) => data.split(';').includes('?'));
}

/** Sent by xterm when a program asks to hear of focus. It would count as typing, and resize the session. */
export function isFocusReport(data: string): boolean {
  return data === '\x1b[I' || data === '\x1b[O';
}
