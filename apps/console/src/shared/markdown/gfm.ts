import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

type Processor = { data(key: string, value: unknown[]): unknown };

/** GitHub's tables, task lists, footnotes and bare links. `remark-gfm` would also load the code that writes them. */
export function readGfm(this: Processor): void {
  this.data('micromarkExtensions', [gfm()]);
  this.data('fromMarkdownExtensions', [gfmFromMarkdown()]);
}
