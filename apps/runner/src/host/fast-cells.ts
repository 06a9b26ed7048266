import type { Terminal } from '@xterm/headless';

/** xterm's layout of a row: three words to a cell, for its content, its foreground and its background. */
const CELL_WORDS = 3;
const ONE_COLUMN = 1 << 22;
/** In a background word: the cell has a link or a styled underline, which is kept beside the row. */
const HAS_EXTENDED = 1 << 28;
/** What the parser remembers of a one-column character, in case a combining mark follows. */
const AFTER_ONE_COLUMN = 2;
const LAST_ASCII = 0x7e;
/** Halves of a character, which xterm joins, and the byte order mark, which it drops. */
const NEEDS_DECODING = /[\uD800-\uDFFF\uFEFF]/;
/** Twice what one read of a terminal gives. */
const MOST_UNITS = 8192;

interface Row {
  _data: Uint32Array;
  getWidth(column: number): number;
}

/** Private parts of xterm. A test holds the result to that of the pinned version's own routines. */
interface InputHandler {
  print(codes: Uint32Array, start: number, end: number): void;
  _eraseInBufferLine(y: number, start: number, end: number, clearWrap?: boolean, sparesProtected?: boolean): void;
  _activeBuffer: { x: number; y: number; ybase: number; lines: { get(index: number): Row } };
  _bufferService: { cols: number };
  _charsetService: { charset: unknown };
  _coreService: { modes: { insertMode: boolean } };
  _curAttrData: { fg: number; bg: number; extended: { urlId: number } };
  _stringDecoder: { decode(text: string, codes: Uint32Array): number; _interim: number };
  _parser: {
    precedingJoinState: number;
    _csiHandlers: Record<number, unknown>;
    setPrintHandler(print: InputHandler['print']): void;
  };
}

/** Stores the leading ASCII that fits on the cursor's row, if nothing about it is special. Returns where it stopped. */
function printAscii(handler: InputHandler, codes: Uint32Array, start: number, end: number): number {
  const { _activeBuffer: buffer, _curAttrData: pen } = handler;
  const { fg, bg } = pen;
  if (bg & HAS_EXTENDED || pen.extended.urlId) return start;
  if (handler._charsetService.charset || handler._coreService.modes.insertMode) return start;

  const { cols } = handler._bufferService;
  const row = buffer.lines.get(buffer.ybase + buffer.y);
  if (buffer.x > 0 && row.getWidth(buffer.x - 1) === 2) return start;
  const cells = row._data;
  // The last character is held back for xterm if it might cut a wide one in half.
  let last = Math.min(end, start + cols - buffer.x);
  const columnAfter = buffer.x + last - start;
  if (columnAfter < cols && row.getWidth(columnAfter) === 0) last--;

  let at = start;
  for (let word = buffer.x * CELL_WORDS; at < last; at++, word += CELL_WORDS) {
    const code = codes[at] as number;
    if (code > LAST_ASCII) break;
    cells[word] = code | ONE_COLUMN;
    cells[word + 1] = fg;
    cells[word + 2] = bg;
  }
  if (at > start) handler._parser.precedingJoinState = AFTER_ONE_COLUMN;
  buffer.x += at - start;
  return at;
}

/** Leaves the two ends to xterm, since only they can cut a wide character, and copies the first cell between them. */
function eraseByCopying(handler: InputHandler): InputHandler['_eraseInBufferLine'] {
  const erase = handler._eraseInBufferLine.bind(handler);
  return (y, start, end, clearWrap, sparesProtected) => {
    const last = Math.min(end, handler._bufferService.cols) - 1;
    if (sparesProtected || last - start < 2) return erase(y, start, end, clearWrap, sparesProtected);
    erase(y, last, end, clearWrap);
    erase(y, start, start + 1);
    const cells = handler._activeBuffer.lines.get(handler._activeBuffer.ybase + y)._data;
    const first = start * CELL_WORDS;
    const content = cells[first] as number;
    const fg = cells[first + 1] as number;
    const bg = cells[first + 2] as number;
    for (let word = first; word < last * CELL_WORDS; word += CELL_WORDS) {
      cells[word] = content;
      cells[word + 1] = fg;
      cells[word + 2] = bg;
    }
  };
}

/** Most text has a code for each of its UTF-16 units, and native code copies those many times faster. */
function decodeByCopying({ _stringDecoder: decoder }: InputHandler): InputHandler['_stringDecoder']['decode'] {
  const decode = decoder.decode.bind(decoder);
  const units = new Uint16Array(MOST_UNITS);
  const bytes = Buffer.from(units.buffer);
  return (text, codes) => {
    if (decoder._interim || text.length > MOST_UNITS || NEEDS_DECODING.test(text)) return decode(text, codes);
    bytes.write(text, 'utf16le');
    codes.set(units.subarray(0, text.length));
    return text.length;
  };
}

/** V8 keeps xterm's sparse table as a hash. The sequences with no prefix, which are nearly all, go in an array before it. */
function withArrayInFront(table: Record<number, unknown>): Record<number, unknown> {
  return Object.setPrototypeOf(
    Array.from({ length: LAST_ASCII + 1 }, (_, final) => table[final]),
    table,
  );
}

/** Most of xterm's time goes on questions about each cell that it prints or erases. The common cases skip them. */
export function writeCellsDirectly(terminal: Terminal): void {
  const handler = (terminal as unknown as { _core: { _inputHandler: InputHandler } })._core._inputHandler;
  handler._eraseInBufferLine = eraseByCopying(handler);
  handler._stringDecoder.decode = decodeByCopying(handler);
  handler._parser._csiHandlers = withArrayInFront(handler._parser._csiHandlers);
  handler._parser.setPrintHandler((codes, start, end) => {
    const at = printAscii(handler, codes, start, end);
    if (at < end) handler.print(codes, at, end);
  });
}
