/** Lists show this, and tools and commands accept it in place of the whole id. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}
