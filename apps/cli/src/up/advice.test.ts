import { expect, it } from 'vitest';
import { previewAdvice } from './advice.ts';

const advice = (link: string): string => previewAdvice(link, 'http://127.0.0.1:4780').join('\n');

it('says nothing of previews on loopback, where they need no set-up', () => {
  expect(advice('http://127.0.0.1:4780/sign-in')).toBe('');
});

it("gives Tailscale's two commands, with a port that the console does not have", () => {
  expect(advice('https://laptop.tail.ts.net/sign-in')).toMatch(
    /serve --bg --https=8443 http:\/\/127\.0\.0\.1:4780\n.*--preview-url https:\/\/laptop\.tail\.ts\.net:8443`/,
  );
  expect(advice('https://laptop.tail.ts.net:8443/sign-in')).toMatch(/--https=10000 .*\.net:10000`/s);
  expect(advice('https://example.com/sign-in')).toMatch(/second address.*--preview-url ADDRESS/s);
});
