import { Failure, MAX_SEARCH_TERMS } from '@farhand/protocol';
import { startsWord, wordsOf } from './words.ts';

export type Span = [start: number, end: number];

export interface Term {
  /** What the index is asked for. It may give too much, never too little. */
  words: string[];
  /** Where the term really is in a text. */
  spansIn(text: string): Generator<Span>;
}

/** Phones type curly quotes. */
const TERM = /["“”„]([^"“”„]*)["“”„]|\S+/g;
const SENTENCE_PUNCTUATION = /^[("'`“‘]+|[?!,;:.)"'`”’]+$/g;
const WORD_END = String.raw`(?!(?<=[\p{Ll}\p{N}])[\p{Ll}\p{N}])`;
/** The tail of a name, such as `ts`, begins a great many words and narrows nothing. */
const DISTINCTIVE_CHARACTERS = 8;

function toTerm(typed: string, quoted: boolean): Term {
  const all = wordsOf(typed.toLowerCase());
  const words = all.filter((word, index) => word.length >= DISTINCTIVE_CHARACTERS || !all[index - 1]?.endsWith(word));
  const literal = typed.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+');
  const pattern = new RegExp(quoted ? literal + WORD_END : literal, 'giu');
  const mustStartWord = startsWord(typed, 0);
  return {
    words,
    *spansIn(text) {
      for (const { index, 0: found } of text.matchAll(pattern))
        if (!mustStartWord || startsWord(text, index)) yield [index, index + found.length];
    },
  };
}

/** An event must have every term. Nothing but quotes is syntax, so pasted code is searched for as it is. */
export function parseTerms(query: string): Term[] {
  const terms = [...query.normalize().matchAll(TERM)]
    .map(([bare, quoted]) => toTerm(quoted?.trim() ?? bare.replace(SENTENCE_PUNCTUATION, ''), quoted !== undefined))
    .filter(({ words }) => words.length > 0);
  if (terms.length === 0) throw new Failure('invalid_request', 'Search for something with a letter or a digit in it.');
  if (terms.length > MAX_SEARCH_TERMS)
    throw new Failure('invalid_request', `A search has at most ${MAX_SEARCH_TERMS} terms. Put a phrase in quotes.`);
  return terms;
}
