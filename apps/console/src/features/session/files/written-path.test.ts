import { expect, it } from 'vitest';
import { isClearlyPath, pathInAddress, pathInCode, pathsInProse } from './written-path.ts';

it.each([':12', ':12:5', ':12-20', ':12,40', ':L12', ':12:5-14:1', '#L12', '#L12C5', '#L12-L20'])(
  'reads the line in %s',
  (line) => {
    for (const read of [pathInAddress, pathInCode])
      expect(read(`main.js${line}`)).toEqual({ path: 'main.js', line: 12 });
  },
);

it('decodes an address, and takes code as it is', () => {
  expect(pathInAddress('file:///my%20shop/a%23b.md#usage')).toEqual({ path: '/my shop/a#b.md' });
  expect(pathInAddress('100%.png?raw=1')).toEqual({ path: '100%.png' });
  expect(pathInCode('file:///a%20b.js:3')).toEqual({ path: '/a b.js', line: 3 });
  expect(pathInCode('a.py::test_b')).toEqual({ path: 'a.py' });
  expect(pathInCode('a%20#b.md')).toEqual({ path: 'a%20#b.md' });
});

it('takes no address elsewhere for a path', () => {
  for (const address of [
    'https://x.test/a.png',
    '//x.test/a.png',
    'data:image/png;base64,AA',
    'javascript:a',
    '#top',
    '',
  ])
    expect(pathInAddress(address), address).toBeUndefined();
  for (const code of ['const a', '/', '..', '1.5', 'https://x.test/a.js'])
    expect(pathInCode(code), code).toBeUndefined();
});

it('finds the paths in prose without their punctuation, and loses no text', () => {
  const prose =
    'See src/main.js:12, e.g. ("docs/é.md") and/or v1.2 at 10:30. Done in a/b.c (app/(shop)/[id]/page.tsx).';
  const parts = pathsInProse(prose);
  expect(parts.map(({ text }) => text).join('')).toBe(prose);
  expect(parts.filter(({ written }) => written).map(({ text }) => text)).toEqual([
    'src/main.js:12',
    'docs/é.md',
    'a/b.c',
    'app/(shop)/[id]/page.tsx',
  ]);
});

it('is sure only of a file with a folder, a line or the name of a picture', () => {
  const codes = [
    'src/a.js',
    'a.js:3',
    'a.png',
    'foo.bar',
    'and/or',
    'node src/a.js',
    '*.png',
    '.png',
    'example.com:80',
  ];
  expect(codes.filter((code) => isClearlyPath(pathInCode(code) ?? { path: '' }))).toEqual(codes.slice(0, 3));
});
