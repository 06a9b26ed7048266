import { expect, it } from 'vitest';
import { findFloods } from './floods.ts';

const many = (folder: string, count = 4) => Array.from({ length: count }, (_, n) => `${folder}${n}`);

it.each([
  ['a folder', [...many('deps/'), 'src/a'], ['deps/']],
  ['the outermost folder that holds nothing else', many('deps/one/lib/'), ['deps/']],
  ['a folder with one large part and much else', [...many('deps/big/'), ...many('deps/')], ['deps/']],
  ['only the large part of a new folder', [...many('web/deps/'), 'web/index', 'web/src/a'], ['web/deps/']],
  ['each of two', [...many('web/a/'), ...many('web/b/'), 'web/index'], ['web/a/', 'web/b/']],
  ['no files at the top', many('file'), []],
])('folds %s', (_, names, folders) => {
  expect([...findFloods(names, 3).keys()]).toEqual(folders);
});
