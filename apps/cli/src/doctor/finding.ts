/** A `warning` limits something; a `fault` stops it. Each has a fix. */
export type Finding = { check: string; detail: string } & (
  | { state: 'ok' }
  | { state: 'warning' | 'fault'; fix: string }
);

export function ok(check: string, detail: string): Finding {
  return { check, state: 'ok', detail };
}

export function warning(check: string, detail: string, fix: string): Finding {
  return { check, state: 'warning', detail, fix };
}

export function fault(check: string, detail: string, fix: string): Finding {
  return { check, state: 'fault', detail, fix };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
