import { expect, it } from 'vitest';
import { installLine } from './install-line.ts';

it.each([
  ['https://example.com/', `sh -c "$(curl -fsS 'https://example.com/install/farhand.sh' || echo exit 1)"`],
  ['http://[::1]:4780/[a]!', `sh -c "$(curl -fsS 'http://[::1]:4780/%5ba%5d%21/install/farhand.sh' || echo exit 1)"`],
  [
    'http://nas.example:4780',
    `sh -c "$(curl -fsS 'http://nas.example:4780/install/farhand.sh' || echo exit 1)" sh --allow-http`,
  ],
])('gives the line for %s', (url, line) => expect(installLine(url)).toBe(line));
