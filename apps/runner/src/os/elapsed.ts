/**
 * How long ago something was, by the wall clock. A time in the future means that the clock has been set back since.
 * That counts as long ago. Otherwise a short wait after that time could last for hours.
 */
export function elapsed(now: number, at: number): number {
  return Math.abs(now - at);
}
