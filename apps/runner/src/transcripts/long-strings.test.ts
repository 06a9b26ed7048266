import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cutLongStrings } from './long-strings.ts';

it('leaves valid JSON in which each string is whole or a prefix, wherever the cut falls', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'u', '"', '\\', '\n', '\x01', '日'), maxLength: 30 });
  const property = fc.property(fc.array(text), fc.integer({ min: 1, max: 40 }), (texts, limit) => {
    const cut = JSON.parse(cutLongStrings(Buffer.from(JSON.stringify(texts)), limit).toString());
    expect(cut).toHaveLength(texts.length);
    for (const [index, whole] of texts.entries()) {
      const kept = cut[index].replace(/\uFFFD$/, '');
      expect(whole.startsWith(kept)).toBe(true);
      expect(kept.length).toBeLessThanOrEqual(limit);
      expect(kept.length).toBeGreaterThanOrEqual(Math.min(whole.length, Math.floor(limit / 6)));
    }
  });
  fc.assert(property, { seed: 7 });
});
