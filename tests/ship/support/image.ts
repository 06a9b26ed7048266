import { cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CHECKOUT } from './programs.ts';

export const DOCKERFILE = readFileSync(join(CHECKOUT, 'infra/Dockerfile'), 'utf8');

/** Lays out what the Dockerfile's last stage copies, with this checkout as its build stage. */
export function layOutImage(root: string): void {
  for (const [, line] of DOCKERFILE.matchAll(/^COPY --from=build (.+)$/gm)) {
    const sources = line.replaceAll('/source/', '').split(' ');
    const target = sources.pop();
    for (const source of sources) {
      const path = join(root, target, target.endsWith('/') ? basename(source) : '');
      cpSync(join(CHECKOUT, source), path, { recursive: true });
    }
  }
}
