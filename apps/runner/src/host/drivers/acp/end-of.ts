/** With a mark where it is cut. */
export function endOf(text: string, characters: number): string {
  return text.length > characters ? `…${text.slice(-characters)}` : text;
}
