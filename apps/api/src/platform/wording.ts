import { storable } from '@farhand/protocol';

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;

/** In its largest whole unit: "6 hours". */
export function formatDuration(seconds: number): string {
  const [unit, size] = UNITS.find(([, unitSeconds]) => seconds >= unitSeconds) ?? UNITS[3];
  const count = Math.max(0, Math.floor(seconds / size));
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(count);
}

/** Both ways, since stored text is read later: "2026-03-01 14:05 UTC (3 minutes ago)". A time to come has only the first. */
export function formatTime(at: Date): string {
  const clock = at.toISOString().slice(0, 16).replace('T', ' ');
  const seconds = (Date.now() - at.getTime()) / 1000;
  return seconds < 0 ? `${clock} UTC` : `${clock} UTC (${formatDuration(seconds)} ago)`;
}

const TITLE_CHARACTERS = 80;

/** The start of a text, on one line. */
export function titleOf(text: string): string {
  const characters = [
    ...text
      .trim()
      .slice(0, 10 * TITLE_CHARACTERS)
      .replace(/\s+/g, ' '),
  ];
  return characters.slice(0, TITLE_CHARACTERS).join('') + (characters.length > TITLE_CHARACTERS ? '…' : '');
}

/** At most about `length` characters: both ends of a long text, with the cut marked. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return storable(`${text.slice(0, half)} […${text.length - 2 * half} characters left out…] ${text.slice(-half)}`);
}
